# The wheel's extension module. It sits beside the installation that packaging/ makes, in the package's directory.
find_package(Python 3.10 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python_FOUND)
  message(FATAL_ERROR "ppc needs Python's headers. On Debian: apt-get install python3-dev")
endif()
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE ppc::ppc ppc_options Python::NumPy)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _native DESTINATION . COMPONENT python)
install(FILES _ppc_command.py DESTINATION ${SKBUILD_PLATLIB_DIR} COMPONENT python)

# robin_map's licence is at the head of its source.
file(GLOB nanobind_licence ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} DESTINATION share/doc/ppc/licenses RENAME nanobind COMPONENT python)
install(FILES ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h DESTINATION share/doc/ppc/licenses COMPONENT python)
