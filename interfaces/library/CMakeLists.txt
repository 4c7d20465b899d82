# libppc.so, which holds the whole of ppc and its LLVM, and exports the public API alone.
add_library(ppc_shared SHARED exports.map)
add_library(ppc::ppc ALIAS ppc_shared)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(ppc_shared PROPERTIES OUTPUT_NAME ppc EXPORT_NAME ppc LINK_DEPENDS ${exports}
                                            SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(ppc_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(ppc_shared PROPERTIES LINKER_LANGUAGE CXX LINK_LIBRARY_OVERRIDE_ppc_support WHOLE_ARCHIVE)
target_compile_features(ppc_shared INTERFACE cxx_std_23)
target_link_libraries(ppc_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ppc_c,ppc_runtime>)
target_link_options(ppc_shared PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions LINKER:-z,pack-relative-relocs)
# A checkpoint records the build id, so that resuming with another build is detected.
target_link_options(ppc_shared PRIVATE LINKER:--build-id)
