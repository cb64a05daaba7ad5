# Builds build/native/slipway-{cpu,cuda,vulkan,comm}.node, each where its tools are found.
# These environment variables, read when configuring, narrow a build during development:
#   SLIPWAY_MODULES     some of cpu,cuda,vulkan,comm
#   SLIPWAY_BUILD_ISAS  some of baseline,avx2,avx512
#   SLIPWAY_CUDA_ARCHS  some of 80,90a
#   SLIPWAY_SANITIZE    such as address,undefined or thread
#   SLIPWAY_NATIVE_DIR  where the modules go
cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
  set(launcher ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${launcher})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${launcher})
endif()

project(slipway CXX)

function(setting name default)
  if("$ENV{${name}}" STREQUAL "")
    set(${name} "${default}" PARENT_SCOPE)
  else()
    string(REPLACE "," ";" value "$ENV{${name}}")
    set(${name} "${value}" PARENT_SCOPE)
  endif()
endfunction()
setting(SLIPWAY_MODULES "cpu;cuda;vulkan;comm")
setting(SLIPWAY_BUILD_ISAS "baseline;avx2;avx512")
setting(SLIPWAY_CUDA_ARCHS "80;90a")
setting(SLIPWAY_SANITIZE "")
setting(SLIPWAY_NATIVE_DIR "${PROJECT_SOURCE_DIR}/build/native")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(native)
add_compile_options(-std=c++20 $<$<COMPILE_LANGUAGE:CXX>:-Wall>)
foreach(sanitizer IN LISTS SLIPWAY_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${sanitizer};-fno-sanitize-recover=all;-g1;-O1>")
  add_link_options(-fsanitize=${sanitizer})
endforeach()
find_package(Threads REQUIRED)

# Node-API is stable, so one build loads in Node and in Electron.
add_library(node_api INTERFACE)
foreach(package node-addon-api node-api-headers)
  execute_process(COMMAND node -p "path.dirname(require.resolve('${package}/package.json'))"
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  target_include_directories(node_api SYSTEM INTERFACE ${folder} ${folder}/include)
endforeach()
target_compile_definitions(node_api INTERFACE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_ADDON_API_CPP_EXCEPTIONS_ALL)

# A module carries its own C++ library, so that it runs on clusters with an older one.
function(slipway_module name)
  add_library(slipway-${name} MODULE ${ARGN})
  set_target_properties(slipway-${name} PROPERTIES
    PREFIX "" SUFFIX .node LIBRARY_OUTPUT_DIRECTORY ${SLIPWAY_NATIVE_DIR})
  target_link_libraries(slipway-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  if(APPLE)
    target_link_options(slipway-${name} PRIVATE -undefined dynamic_lookup)
  elseif(NOT SLIPWAY_SANITIZE)
    target_link_options(slipway-${name} PRIVATE
      -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--gc-sections)
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS native/addon/*.cc)
add_library(addon OBJECT ${sources})
target_link_libraries(addon PRIVATE node_api)

# A module that implements native/addon/backend.h.
function(slipway_backend name)
  slipway_module(${name} $<TARGET_OBJECTS:addon> ${ARGN})
endfunction()

foreach(module IN LISTS SLIPWAY_MODULES)
  if(EXISTS ${PROJECT_SOURCE_DIR}/native/${module}/CMakeLists.txt)
    add_subdirectory(native/${module} ${module})
  endif()
endforeach()
