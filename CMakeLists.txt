cmake_minimum_required(VERSION 4.4)
if(SKBUILD)
  include(packaging/require_packages.cmake)
endif()
project(ppc VERSION 0.1.0 LANGUAGES C CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "ppc needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Binaries find their libraries relative to themselves, both in the build directory and where packaging/ puts them.
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../lib $ORIGIN/../lib/ppc)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

# What every target shares: include roots and warnings.
add_library(ppc_options INTERFACE)
target_include_directories(ppc_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(ppc_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                                             -fno-semantic-interposition)
# A process starts sooner with fewer libraries to load.
target_link_options(ppc_options INTERFACE LINKER:--as-needed LINKER:--gc-sections)
target_link_libraries(ppc_options INTERFACE fmt::fmt Threads::Threads)

# Compiles the sources of each directory of a target as one translation unit. Most of a file's compile time goes
# into the headers and template instances that it shares with its neighbours. File-local names must therefore be
# unique within a directory.
option(PPC_UNITY_BUILD "Compile each directory as one translation unit" ON)
function(ppc_group_sources_by_directory target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PPC_UNITY_BUILD} UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${directory} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A static library of every source file under the current directory.
function(ppc_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ppc_options)
  ppc_group_sources_by_directory(${name} ${sources})
endfunction()

enable_testing()
foreach(directory grammar support stdlib compiler runtime interfaces packaging tests bench fuzz)
  add_subdirectory(${directory})
endforeach()
# scikit-build-core sets this when pip builds the wheel.
if(SKBUILD)
  add_subdirectory(interfaces/python)
  set_property(DIRECTORY tests PROPERTY EXCLUDE_FROM_ALL ON)
  set_property(DIRECTORY bench PROPERTY EXCLUDE_FROM_ALL ON)
endif()
