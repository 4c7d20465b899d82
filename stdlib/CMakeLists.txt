ppc_library(ppc_stdlib)
target_link_libraries(ppc_stdlib PUBLIC ppc_support PRIVATE Eigen3::Eigen Boost::headers)
add_subdirectory(kernels/linear_algebra)
add_subdirectory(kernels/solvers)

# Embed the Stan sources. The list is a dependency too, so that removing a file counts as a change.
file(GLOB_RECURSE stan_sources CONFIGURE_DEPENDS *.stan)
file(CONFIGURE OUTPUT stan_sources.txt CONTENT "${stan_sources}")
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/sources.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P stdlib/embed.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS embed.cmake ${stan_sources} ${CMAKE_CURRENT_BINARY_DIR}/stan_sources.txt
  COMMENT "Embedding the Stan library")
target_sources(ppc_stdlib PRIVATE ${embedded})
