# The loader is opened at run time, so only the headers and the shader compiler are needed here.
find_path(VULKAN_HEADERS vulkan/vulkan.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
find_program(GLSLC glslc HINTS ENV VULKAN_SDK PATH_SUFFIXES bin)
if(NOT VULKAN_HEADERS OR NOT GLSLC)
  message(STATUS "Vulkan's headers or glslc were not found, so the Vulkan back end is left out")
  return()
endif()

# Each shader is compiled for float32 and for float64 arithmetic, and embedded as an initialiser list.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.comp)
file(GLOB includes CONFIGURE_DEPENDS shaders/*.glsl)
foreach(shader IN LISTS shaders)
  get_filename_component(name ${shader} NAME_WE)
  foreach(bits 32 64)
    set(words ${CMAKE_CURRENT_BINARY_DIR}/${name}${bits}.inc)
    add_custom_command(OUTPUT ${words} DEPENDS ${shader} ${includes}
      COMMAND ${GLSLC} --target-env=vulkan1.1 -O -Werror -mfmt=c -DBITS=${bits} ${shader} -o ${words})
    list(APPEND compiled ${words})
    string(APPEND table "{\"${name}${bits}\",\n#include \"${name}${bits}.inc\"\n},\n")
  endforeach()
endforeach()
file(GENERATE OUTPUT shaders.inc CONTENT "${table}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
slipway_backend(vulkan ${sources} ${compiled})
target_include_directories(slipway-vulkan SYSTEM PRIVATE ${VULKAN_HEADERS} ${CMAKE_CURRENT_BINARY_DIR})
