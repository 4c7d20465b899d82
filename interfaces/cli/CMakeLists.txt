find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ppc ${sources})
ppc_group_sources_by_directory(ppc ${sources})
target_link_libraries(ppc PRIVATE ppc_cmdstan ppc::ppc ppc_options Boost::headers CLI11::CLI11)

# The tests, which are defined later, run this binary.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL add_dependencies ppc_tests ppc)
