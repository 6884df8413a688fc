cmake_minimum_required(VERSION 3.19)
project(tiles CXX)

option(TILES_WERROR "Make warnings fatal" OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# `warnbudget suppress` and `warnbudget bump` write this file.
include(${CMAKE_CURRENT_SOURCE_DIR}/suppressions.cmake OPTIONAL)

add_library(tiles OBJECT src/layout.cpp src/registry.cpp)
target_include_directories(tiles PRIVATE include)
target_compile_options(tiles PRIVATE $<$<BOOL:${TILES_WERROR}>:-Werror>)

# gcc builds the host code alone.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(tiles PRIVATE -Wall -Wextra)
  return()
endif()

target_compile_options(tiles PRIVATE
  -Weverything -Wno-c++98-compat -Wno-c++98-compat-pedantic -Wno-missing-prototypes -Wno-padded
  $<$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,16>:-Wno-unsafe-buffer-usage>)

set(kernels src/reduce.hip src/scan.hip src/transpose.hip)
target_sources(tiles PRIVATE ${kernels})
set(hip_options -x hip --offload-arch=gfx90a --offload-arch=gfx1100)
if(NOT CMAKE_CXX_COMPILER MATCHES "hipcc$")
  # Without ROCm, clang can still check the kernels once for each target.
  list(APPEND hip_options -nogpuinc -nogpulib -fsyntax-only -Qunused-arguments)
endif()
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${hip_options}")
