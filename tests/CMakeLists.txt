find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ppc_tests ${sources})
ppc_group_sources_by_directory(ppc_tests ${sources})
target_link_libraries(ppc_tests PRIVATE ppc_c ppc_cmdstan ppc_runtime ppc_compiler doctest::doctest Eigen3::Eigen Boost::headers)
# Tests spend their time in the libraries, so they are built for speed of compiling.
target_compile_options(ppc_tests PRIVATE -O0)
target_compile_definitions(ppc_tests PRIVATE PPC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One test per directory, so that they run side by side.
set(directories ${sources})
list(FILTER directories INCLUDE REGEX "_test\\.cpp$")
list(TRANSFORM directories REPLACE ".*/([^/]+)/[^/]+$" "\\1")
list(REMOVE_DUPLICATES directories)
foreach(directory ${directories})
  add_test(NAME ${directory} COMMAND ppc_tests "--source-file=*tests/${directory}/*")
  # doctest succeeds if its filter matches nothing.
  set_tests_properties(${directory} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

# Debian's Selenium is installed for Debian's Python.
add_test(NAME browser COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/results/browser_test.py $<TARGET_FILE:ppc>)
