llvm_map_components_to_libnames(llvm_libraries orcjit native transformutils)

ppc_library(ppc_compiler)
target_include_directories(ppc_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(ppc_compiler PUBLIC ppc_stdlib PRIVATE ppc_grammar Eigen3::Eigen Boost::headers ${llvm_libraries} ${CMAKE_DL_LIBS})
