find_package(RapidJSON REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

ppc_library(ppc_runtime)
target_link_libraries(ppc_runtime PRIVATE Eigen3::Eigen Boost::headers ${CSV_LIBRARY} PUBLIC ppc_compiler)
# For `#pragma omp simd`, which needs no OpenMP library.
target_compile_options(ppc_runtime PRIVATE -fopenmp-simd)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS PPC_VERSION="${PROJECT_VERSION}")

# Embed the report's page and its plotting library.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB web_sources CONFIGURE_DEPENDS report/web/*)
set(page ${CMAKE_CURRENT_BINARY_DIR}/generated/page.cpp)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${page} -DCHART_JS=${CHART_JS} -P ../embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/report/web
  DEPENDS report/embed.cmake ${web_sources} ${CHART_JS}
  COMMENT "Embedding the report's page")
target_sources(ppc_runtime PRIVATE ${page})
