# Finds the back ends, and compiles one source for each of them.

find_package(TBB REQUIRED)

set(TETREFINE_HAS_CUDA ${TETREFINE_CUDA})
if(TETREFINE_CUDA STREQUAL "AUTO")
  check_language(CUDA)
  set(TETREFINE_HAS_CUDA OFF)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
    # C++20 in device code needs nvcc 12.
    if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(TETREFINE_HAS_CUDA ON)
    endif()
  endif()
endif()

if(TETREFINE_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The GPU in this machine, if there is one, and otherwise the H100.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capability ERROR_QUIET)
    set(CMAKE_CUDA_ARCHITECTURES 90)
    if(capability MATCHES "^([0-9]+)\\.([0-9])")
      set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    endif()
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # These versions do not know that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  message(STATUS "tetrefine: CPU and CUDA back ends (sm_${CMAKE_CUDA_ARCHITECTURES})")
else()
  message(STATUS "tetrefine: CPU back end only (CUDA 12 or later is not found, or is turned off)")
endif()

# Adds each source to the target twice: as it is for the CPU, and through a .cu file for CUDA.
function(tetrefine_add_to_both_backends target)
  target_sources(${target} PRIVATE ${ARGN})
  if(TETREFINE_HAS_CUDA)
    foreach(source IN LISTS ARGN)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/cuda/${source}.cu)
      file(CONFIGURE OUTPUT ${wrapper}
           CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n" @ONLY)
      target_sources(${target} PRIVATE ${wrapper})
    endforeach()
  endif()
endfunction()
