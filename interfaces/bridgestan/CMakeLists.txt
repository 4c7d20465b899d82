# The runtime that every model's library loads. Its name has no version, so that those libraries outlive upgrades.
add_library(ppc_bridgestan MODULE runtime.cpp shared_model.cpp per_thread.cpp)
target_link_libraries(ppc_bridgestan PRIVATE ppc_options ppc::ppc)
target_link_options(ppc_bridgestan PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A model's library is a copy of this one, with the program in a segment that replaces the build id.
add_library(ppc_bridgestan_blank MODULE model_library.c r_wrappers.c)
target_include_directories(ppc_bridgestan_blank PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ppc_bridgestan_blank PRIVATE -Wall -Wextra)
target_link_options(ppc_bridgestan_blank PRIVATE LINKER:--build-id LINKER:-Bsymbolic)

install(TARGETS ppc_bridgestan ppc_bridgestan_blank LIBRARY DESTINATION lib COMPONENT runtime)

target_sources(ppc PRIVATE commands.cpp library_image.cpp)
add_dependencies(ppc ppc_bridgestan ppc_bridgestan_blank)
