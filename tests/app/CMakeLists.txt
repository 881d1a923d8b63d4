if(NOT TETREFINE_VTK)
  message(STATUS "tetrefine: the tests of `refine` are left out, since they need VTK files")
  return()
endif()

find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(app-tests ${sources})
target_link_libraries(app-tests PRIVATE
  refine-parts nlohmann_json::nlohmann_json test-support GTest::gmock GTest::gtest_main)
target_compile_definitions(app-tests PRIVATE TETREFINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The work is done in `refine`, so optimising these sources would only slow the build.
target_compile_options(app-tests PRIVATE -O0)
tetrefine_set_flags(app-tests)
add_dependencies(app-tests refine)
gtest_discover_tests(app-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
