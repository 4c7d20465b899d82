find_package(CLI11 REQUIRED)

# Part of the `ppc` command, which supplies the public API.
ppc_library(ppc_cmdstan)
target_link_libraries(ppc_cmdstan PUBLIC ppc_console PRIVATE CLI11::CLI11)
