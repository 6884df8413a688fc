cmake_minimum_required(VERSION 3.20)
project(incident CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(kernels INTERFACE)
target_include_directories(kernels INTERFACE include)
target_compile_features(kernels INTERFACE cxx_std_17)

add_library(consumer src/attention.cpp src/softmax.cpp)
target_link_libraries(consumer PRIVATE kernels)
target_compile_options(consumer PRIVATE -Weverything -Wno-c++98-compat -Werror)
