find_package(Threads REQUIRED)

# Apart from `main`, so that tests can run a job on a back end that fails.
add_library(refine-job STATIC
  backend.cpp
  bad_cells.cpp
  bounds.cpp
  collisions.cpp
  console.cpp
  csv.cpp
  diagnostics.cpp
  encoding.cpp
  first_mesh.cpp
  forecast.cpp
  inputs.cpp
  insert_step.cpp
  job.cpp
  numbers.cpp
  option_rules.cpp
  options.cpp
  outputs.cpp
  point_map.cpp
  point_messages.cpp
  refine_steps.cpp
  remesh_steps.cpp
  report.cpp
  round_series.cpp
  shortfall.cpp
  steps.cpp
  sudden_end.cpp
  summary.cpp
  text.cpp)
target_link_libraries(refine-job PUBLIC
  tetrefine::engine tetrefine::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  TBB::tbb Threads::Threads)
tetrefine_set_flags(refine-job)

add_executable(refine main.cpp)
target_link_libraries(refine PRIVATE refine-job)
tetrefine_set_flags(refine)
