cmake_minimum_required(VERSION 4.4)
project(embed_c LANGUAGES C)

find_package(ppc 0.1 REQUIRED)
add_executable(coin coin.c)
target_compile_features(coin PRIVATE c_std_23)
target_link_libraries(coin PRIVATE ppc::ppc)
