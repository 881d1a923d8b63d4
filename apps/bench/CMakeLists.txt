find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(refine-bench main.cpp measure.cpp rows.cpp)
target_include_directories(refine-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(refine-bench PRIVATE
  tetrefine::engine tetrefine::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
tetrefine_set_flags(refine-bench)
