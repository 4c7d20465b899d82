cmake_minimum_required(VERSION 4.4)
project(embed_cpp LANGUAGES CXX)

find_package(ppc 0.1 REQUIRED)
add_executable(decay decay.cpp)
target_link_libraries(decay PRIVATE ppc::ppc)
