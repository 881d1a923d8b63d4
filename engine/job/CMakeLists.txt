find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tetrefine_job STATIC ${sources})
add_library(tetrefine::job ALIAS tetrefine_job)
target_include_directories(tetrefine_job PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tetrefine_job PUBLIC tetrefine::io tetrefine::engine
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
tetrefine_set_flags(tetrefine_job)
# One unit for all its folders, which are small beside the headers that they share.
set_target_properties(tetrefine_job PROPERTIES
  UNITY_BUILD ${TETREFINE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
