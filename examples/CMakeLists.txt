find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_library(example_common STATIC common/command.cpp common/series.cpp)
target_include_directories(example_common PUBLIC common)
target_link_libraries(example_common PUBLIC tetrefine::engine PRIVATE tetrefine::io)
tetrefine_set_flags(example_common)

add_library(poisson STATIC poisson/poisson.cpp)
target_include_directories(poisson PUBLIC poisson)
target_link_libraries(poisson PUBLIC tetrefine::engine Eigen3::Eigen)
tetrefine_set_flags(poisson)

# The solvers are libraries so that their tests need not compile Eigen again.
add_library(fichera_solver STATIC fichera/solver.cpp)
target_include_directories(fichera_solver PUBLIC fichera)
target_link_libraries(fichera_solver PUBLIC poisson)
tetrefine_set_flags(fichera_solver)

add_executable(fichera fichera/main.cpp)
target_link_libraries(fichera PRIVATE fichera_solver example_common)
tetrefine_set_flags(fichera)

add_library(layer_solver STATIC layer/layer.cpp)
target_include_directories(layer_solver PUBLIC layer)
target_link_libraries(layer_solver PUBLIC example_common PRIVATE poisson)
tetrefine_set_flags(layer_solver)

add_executable(layer layer/main.cpp)
target_link_libraries(layer PRIVATE layer_solver)
tetrefine_set_flags(layer)

add_library(moving_ball STATIC moving_ball/moving_ball.cpp)
target_include_directories(moving_ball PUBLIC moving_ball)
target_link_libraries(moving_ball PUBLIC example_common)
tetrefine_set_flags(moving_ball)

add_executable(moving-ball moving_ball/main.cpp)
target_link_libraries(moving-ball PRIVATE moving_ball)
tetrefine_set_flags(moving-ball)

if(TETREFINE_HAS_CUDA)
  add_executable(device-field device_field/device_field.cu)
  target_link_libraries(device-field PRIVATE tetrefine::engine)
  tetrefine_set_flags(device-field)
endif()
