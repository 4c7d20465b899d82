# Adds a build of the files that use Eigen, for dense.h to choose at run time. It is always optimised, which
# inlines the few standard templates that it uses, so that the linker cannot share their wide code either.
set(dense_sources decompositions.cpp dense.cpp)
function(ppc_dense_operations name architecture)
  add_library(ppc_dense_${name} OBJECT ${dense_sources})
  target_link_libraries(ppc_dense_${name} PRIVATE ppc_options Eigen3::Eigen)
  target_compile_options(ppc_dense_${name} PRIVATE -O2 -march=${architecture} -mprefer-vector-width=512)
  target_compile_definitions(ppc_dense_${name} PRIVATE Eigen=Eigen_${name} EIGEN_NO_DEBUG
                                                       PPC_DENSE_OPERATIONS=k${name}Operations
                                                       PPC_DECOMPOSITIONS=k${name}Decompositions)
  target_sources(ppc_stdlib PRIVATE $<TARGET_OBJECTS:ppc_dense_${name}>)
endfunction()

set_source_files_properties(${dense_sources} TARGET_DIRECTORY ppc_stdlib PROPERTIES HEADER_FILE_ONLY ON)
ppc_dense_operations(Baseline x86-64)
ppc_dense_operations(Avx2 x86-64-v3)
ppc_dense_operations(Avx512 x86-64-v4)
