find_package(Threads REQUIRED)

add_executable(refine
  backend.cpp
  console.cpp
  diagnostics.cpp
  inputs.cpp
  insert_step.cpp
  job.cpp
  main.cpp
  options.cpp
  outputs.cpp
  point_map.cpp
  report.cpp
  steps.cpp
  summary.cpp
  text.cpp)
target_link_libraries(refine PRIVATE
  tetrefine::engine tetrefine::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  Threads::Threads)
tetrefine_set_flags(refine)
