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
