find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(io-tests
  corpus_test.cpp files_test.cpp gmsh_test.cpp ply_test.cpp region_field_test.cpp table_test.cpp)
if(TETREFINE_VTK)
  target_sources(io-tests PRIVATE vtk_test.cpp)
endif()
tetrefine_set_flags(io-tests)
# The time goes into compiling these, not into running them.
target_compile_options(io-tests PRIVATE -O0)
target_compile_definitions(io-tests PRIVATE
  TETREFINE_CORPUS="${PROJECT_SOURCE_DIR}/../shared/corpus"
  TETREFINE_HAS_VTK=$<BOOL:${TETREFINE_VTK}>)
target_link_libraries(io-tests PRIVATE tetrefine::io GTest::gmock GTest::gtest_main)
gtest_discover_tests(io-tests DISCOVERY_TIMEOUT 60)
