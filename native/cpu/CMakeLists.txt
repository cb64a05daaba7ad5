file(GLOB runtime CONFIGURE_DEPENDS runtime/*.cc)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM kernels ${runtime})

# Packing the solver's scalar recurrences into vectors only adds shuffles between steps that wait for each other.
set_source_files_properties(solver/factor.cc solver/substitute.cc PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

add_library(cpu_runtime OBJECT ${runtime})
set(objects $<TARGET_OBJECTS:cpu_runtime>)

set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(SLIPWAY_BUILD_ISAS baseline)
endif()

# Narrowest first: of an inline function that several sets share, the linker keeps the first copy that it meets.
foreach(isa baseline avx2 avx512)
  if(isa IN_LIST SLIPWAY_BUILD_ISAS)
    add_library(cpu_${isa} OBJECT ${kernels})
    target_compile_definitions(cpu_${isa} PRIVATE SLIPWAY_ISA=${isa})
    # GCC 12 warns, wrongly, about the undefined vectors in its own intrinsics.
    target_compile_options(cpu_${isa} PRIVATE ${flags_${isa}} -ffp-contract=fast -fno-math-errno -fno-trapping-math
      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
    list(APPEND objects $<TARGET_OBJECTS:cpu_${isa}>)
  endif()
endforeach()

slipway_backend(cpu ${objects})
