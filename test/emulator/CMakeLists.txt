# Compiles the kernels of native/cuda for the host, as {hopper,ampere}/slipway-cuda.node. It needs no CUDA toolkit.
cmake_minimum_required(VERSION 3.25)
project(emulator CXX)

get_filename_component(root ../.. ABSOLUTE)
set(ENV{SLIPWAY_MODULES} none)
add_subdirectory(${root} slipway)
find_package(Threads REQUIRED)

# A launch and `extern __shared__` are beyond a macro, so the compiler is given copies with those rewritten.
file(GLOB others CONFIGURE_DEPENDS RELATIVE ${root}/native ${root}/native/cuda/*/*.cu)
list(FILTER others EXCLUDE REGEX "/(mlp|runtime)/")
foreach(file cuda/kernel.cuh ${others})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/native/${file})
  file(READ ${root}/native/${file} text)
  string(REGEX REPLACE "kernel<<<([^>]+), stream>>>\\(" "emulator::launch(\\1, kernel, " text "${text}")
  string(REGEX REPLACE "extern __shared__ [^;]+ ([a-z]+)\\[\\]" "char* \\1 = emulator::shared" text "${text}")
  file(GENERATE OUTPUT ${file} CONTENT "${text}")
endforeach()
list(TRANSFORM others PREPEND ${PROJECT_BINARY_DIR}/)
file(GLOB perceptron CONFIGURE_DEPENDS ${root}/native/cuda/mlp/*.cu)
set_source_files_properties(${perceptron} ${others} PROPERTIES LANGUAGE CXX)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(. include ${PROJECT_BINARY_DIR} ${root}/native)
# A misaligned access traps, as it does on a GPU. The fortified longjmp refuses to change stacks.
add_compile_options(-std=c++20 -O1 -fno-strict-aliasing -fsanitize=alignment -fsanitize-undefined-trap-on-error
  -U_FORTIFY_SOURCE -Wno-narrowing)
set_source_files_properties(tensor-cores.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")

# Above the instructions, only the perceptron kernels have code of their own for Hopper.
add_library(common OBJECT block.cc background.cc deliveries.cc tensor-cores.cc ${others})
target_compile_definitions(common PRIVATE EMULATED_CAPABILITY=80)
foreach(chip hopper ampere)
  set(SLIPWAY_NATIVE_DIR ${PROJECT_BINARY_DIR}/${chip})
  slipway_backend(${chip} $<TARGET_OBJECTS:common> backend.cc ${perceptron})
  set_target_properties(slipway-${chip} PROPERTIES OUTPUT_NAME slipway-cuda)
endforeach()
target_compile_definitions(slipway-hopper PRIVATE EMULATED_CAPABILITY=90)
target_compile_definitions(slipway-ampere PRIVATE EMULATED_CAPABILITY=80)
