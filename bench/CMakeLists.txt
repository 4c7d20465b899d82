add_executable(embedding_host EXCLUDE_FROM_ALL embedding_host.cpp)
target_link_libraries(embedding_host PRIVATE ppc::ppc ppc_options)
