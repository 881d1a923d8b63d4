add_executable(mpi-tests layout_test.cpp main.cpp remeshing_test.cpp sequence_test.cpp)
target_link_libraries(mpi-tests PRIVATE test-support tetrefine::mpi GTest::gmock)
tetrefine_set_flags(mpi-tests)
target_compile_options(mpi-tests PRIVATE -O1)

function(add_test_on_ranks name ranks)
  add_test(NAME Ranks.${name}/${ranks} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch ${ranks} ${ARGN})
  set_tests_properties(Ranks.${name}/${ranks} PROPERTIES
    ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE};TETREFINE_SEED=${ranks}00" PROCESSORS ${ranks})
endfunction()

foreach(ranks RANGE 1 4)
  add_test_on_ranks(Sequences ${ranks} $<TARGET_FILE:mpi-tests> --gtest_filter=Sequences.*)
endforeach()
add_test_on_ranks(Remeshing 4 $<TARGET_FILE:mpi-tests> --gtest_filter=Remeshing.*)
add_test_on_ranks(Others 3 $<TARGET_FILE:mpi-tests> --gtest_filter=-Sequences.*:Remeshing.*)

if(TETREFINE_C)
  enable_language(C)
  add_executable(c-mpi-test c_test.c)
  target_link_libraries(c-mpi-test PRIVATE tetrefine::c_mpi m)
  add_test_on_ranks(C 3 $<TARGET_FILE:c-mpi-test>)
endif()

if(TETREFINE_PYTHON AND TETREFINE_APPS)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  set(pytest ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider)
  add_test_on_ranks(Python 3 ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_module.py)
  add_test(NAME Ranks.Program COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_program.py)
  set_tests_properties(Ranks.Program PROPERTIES PROCESSORS 3)
  set_property(TEST Ranks.Python/3 Ranks.Program APPEND PROPERTY ENVIRONMENT
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/python
    MPIEXEC=${MPIEXEC_EXECUTABLE}
    TETREFINE_REFINE_MPI=$<TARGET_FILE:refine-mpi>)
endif()
