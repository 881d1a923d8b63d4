set(host_sources
  device/block_cache.cpp
  device/cpu_device.cpp
  device/host_memory.cpp
  expression/compile.cpp
  parallel/cpu_primitives.cpp
)
add_library(tetrefine_kernels OBJECT ${host_sources})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${host_sources})
tetrefine_add_to_both_backends(tetrefine_kernels ${sources})
if(TETREFINE_HAS_CUDA)
  target_sources(tetrefine_kernels PRIVATE device/cuda_device.cu parallel/cuda_primitives.cu)
endif()
target_include_directories(tetrefine_kernels PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tetrefine_kernels PRIVATE tetrefine_headers TBB::tbb)
tetrefine_set_flags(tetrefine_kernels)
# In a unit as large as a folder, GCC would stop inlining, which slows improving by a third.
target_compile_options(tetrefine_kernels PRIVATE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=inline-unit-growth=200>)
