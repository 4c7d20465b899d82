# An installation may be moved as a whole. Its `runtime` component runs with only glibc and libstdc++ from the
# system, and its `development` component adds what a program needs to build against it.
include(CMakePackageConfigHelpers)

install(TARGETS ppc ppc_shared EXPORT ppc_targets RUNTIME_DEPENDENCY_SET bundled
        RUNTIME DESTINATION bin COMPONENT runtime
        LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development
        INCLUDES DESTINATION include)
install(RUNTIME_DEPENDENCY_SET bundled DESTINATION lib/ppc COMPONENT runtime
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt|gcc_s|stdc\\+\\+)\\.so")
install(FILES ../LICENSE ../NOTICES DESTINATION share/doc/ppc COMPONENT runtime)

# The licences of the Debian packages that NOTICES names in brackets, and the common texts that they refer to.
file(READ ../NOTICES notices)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../NOTICES)
string(REGEX MATCHALL "\\[[a-z0-9.+-]+\\]" packages "${notices}")
list(TRANSFORM packages REPLACE "[][]" "")
foreach(package ${packages})
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt
          DESTINATION share/doc/ppc/licenses COMPONENT runtime)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/LGPL-2.1
        DESTINATION share/doc/ppc/licenses COMPONENT runtime)

install(DIRECTORY ../include/ppc DESTINATION include COMPONENT development)
install(EXPORT ppc_targets NAMESPACE ppc:: FILE ppc-config.cmake DESTINATION lib/cmake/ppc COMPONENT development)
write_basic_package_version_file(ppc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ppc-config-version.cmake DESTINATION lib/cmake/ppc COMPONENT development)
set_target_properties(ppc PROPERTIES EXPORT_NAME command)

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME linux-x86_64)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
