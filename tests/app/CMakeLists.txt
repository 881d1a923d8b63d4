if(NOT TETREFINE_VTK)
  message(STATUS "tetrefine: the tests of `refine` are left out, since they need VTK files")
  return()
endif()

find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
include(GoogleTest)

add_executable(app-tests
  adaptive_loop_test.cpp collisions_test.cpp command_test.cpp corpus_test.cpp delaunay_test.cpp
  fallback_test.cpp files_test.cpp insert_test.cpp looking_test.cpp refine_test.cpp remesh_test.cpp
  safety_test.cpp streaming_test.cpp)
target_link_libraries(app-tests PRIVATE
  refine-job test-support GTest::gmock GTest::gtest_main)
target_compile_definitions(app-tests PRIVATE TETREFINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The work is done in `refine`, so optimising these sources would only slow the build.
target_compile_options(app-tests PRIVATE -O0)
tetrefine_set_flags(app-tests)
add_dependencies(app-tests refine)
gtest_discover_tests(app-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
