add_library(tetrefine_kernels OBJECT
  expression/compile.cpp
  parallel/cpu_device.cpp
  parallel/cpu_primitives.cpp
)
tetrefine_add_to_both_backends(tetrefine_kernels
  insert/candidates.cpp
  insert/placed_points.cpp
  insert/placement.cpp
  insert/relocation.cpp
  mesh/adjacency.cpp
  mesh/attributes.cpp
  mesh/cell_statistics.cpp
  mesh/device_mesh.cpp
  mesh/pinched_edges.cpp
  mesh/second_order.cpp
  mesh/simplex_table.cpp
  parallel/device.cpp
  parallel/partition.cpp
  refine/formula.cpp
  refine/goal.cpp
  refine/marking.cpp
  refine/midpoints.cpp
  refine/quarter_stored.cpp
  refine/size_goal.cpp
  refine/terminal_edges.cpp
  refine/uniform.cpp
  round/fracture.cpp
  round/nomination.cpp
  round/split.cpp
  round/split_stored.cpp
  search/locate.cpp
)
if(TETREFINE_HAS_CUDA)
  target_sources(tetrefine_kernels PRIVATE parallel/cuda_device.cu parallel/cuda_primitives.cu)
endif()
target_include_directories(tetrefine_kernels PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tetrefine_kernels PRIVATE tetrefine_headers TBB::tbb)
tetrefine_set_flags(tetrefine_kernels)
