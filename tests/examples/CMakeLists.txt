find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_executable(example-tests fichera_test.cpp layer_test.cpp moving_ball_test.cpp)
target_link_libraries(example-tests PRIVATE
  fichera_solver layer_solver moving_ball example_common tetrefine::io GTest::gtest_main)
target_compile_options(example-tests PRIVATE -O0)
tetrefine_set_flags(example-tests)
gtest_discover_tests(example-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

add_test(NAME Examples.FicheraCommand COMMAND fichera --cells 1000 --series fichera-series)
add_test(NAME Examples.LayerCommand COMMAND layer --vertices 300 --steps 1 --series layer-series)

if(TETREFINE_HAS_CUDA)
  add_test(NAME Examples.DeviceField COMMAND device-field)
  set_tests_properties(Examples.DeviceField PROPERTIES SKIP_RETURN_CODE 77)
endif()

# --- The samples in the docs ---

set(samples ${CMAKE_CURRENT_SOURCE_DIR}/doc_samples.py)
set(includes
  ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/io/include
  ${PROJECT_SOURCE_DIR}/engine/job/include
  ${PROJECT_SOURCE_DIR}/bindings/c/include)
if(TETREFINE_MPI)
  list(APPEND includes ${PROJECT_SOURCE_DIR}/mpi/include ${MPI_CXX_INCLUDE_DIRS})
endif()
list(TRANSFORM includes PREPEND -I)
add_test(NAME Docs.SamplesCompile COMMAND Python3::Interpreter ${samples} compile
  ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${includes} -isystem${EIGEN3_INCLUDE_DIR})

set(manual ${PROJECT_SOURCE_DIR}/docs/library.md)
add_custom_command(OUTPUT first_program.cpp DEPENDS ${samples} ${manual} VERBATIM
  COMMAND Python3::Interpreter ${samples} first ${manual} first_program.cpp)
add_executable(first-program first_program.cpp)
set_target_properties(first-program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(first-program PRIVATE tetrefine::engine)
add_test(NAME Docs.FirstProgramRuns
  COMMAND Python3::Interpreter ${samples} run ${manual} $<TARGET_FILE:first-program>)
