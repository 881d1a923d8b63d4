add_executable(refine-bench adaptation.cpp bad_shapes.cpp files.cpp growth.cpp main.cpp measure.cpp
  meshes.cpp rows.cpp)
target_include_directories(refine-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(refine-bench PRIVATE
  tetrefine::engine tetrefine::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)
if(TETREFINE_HAS_CUDA)
  # For NVTX, which is a header alone.
  target_include_directories(refine-bench SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(refine-bench PRIVATE ${CMAKE_DL_LIBS})
endif()
tetrefine_set_flags(refine-bench)

if(TETREFINE_MPI)
  add_executable(refine-bench-mpi ranks.cpp)
  target_include_directories(refine-bench-mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(refine-bench-mpi PRIVATE tetrefine::mpi CLI11::CLI11 fmt::fmt)
  tetrefine_set_flags(refine-bench-mpi)
  # CLI11 takes long to optimise, and nothing here is timed.
  target_compile_options(refine-bench-mpi PRIVATE -O0)
endif()
