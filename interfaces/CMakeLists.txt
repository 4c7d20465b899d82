add_subdirectory(library)
add_subdirectory(cmdstan)
add_subdirectory(cli)
