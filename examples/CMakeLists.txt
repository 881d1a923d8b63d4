find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(example_common STATIC common/command.cpp common/series.cpp)
target_include_directories(example_common PUBLIC common)
target_link_libraries(example_common PUBLIC tetrefine::engine PRIVATE tetrefine::io)
tetrefine_set_flags(example_common)

# The solver is a library so that its test need not compile Eigen again.
add_library(fichera_solver STATIC fichera/solver.cpp)
target_include_directories(fichera_solver PUBLIC fichera)
target_link_libraries(fichera_solver PUBLIC tetrefine::engine PRIVATE Eigen3::Eigen)
tetrefine_set_flags(fichera_solver)

add_executable(fichera fichera/main.cpp)
target_link_libraries(fichera PRIVATE fichera_solver example_common)
tetrefine_set_flags(fichera)

add_library(moving_ball STATIC moving_ball/moving_ball.cpp)
target_include_directories(moving_ball PUBLIC moving_ball)
target_link_libraries(moving_ball PUBLIC tetrefine::engine)
tetrefine_set_flags(moving_ball)

add_executable(moving-ball moving_ball/main.cpp)
target_link_libraries(moving-ball PRIVATE moving_ball example_common)
tetrefine_set_flags(moving-ball)

if(TETREFINE_HAS_CUDA)
  add_executable(device-field device_field/device_field.cu)
  target_link_libraries(device-field PRIVATE tetrefine::engine)
  tetrefine_set_flags(device-field)
endif()
