find_package(Python REQUIRED COMPONENTS Interpreter)

# The tests that need a GPU are one test of their own, so that CTest shows when they are skipped.
add_test(NAME Python.Cpu COMMAND ${Python_EXECUTABLE} -m pytest -m "not gpu"
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME Python.Gpu
         COMMAND ${Python_EXECUTABLE} -m pytest -m gpu --ignore tests/python/test_conversion.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(Python.Cpu Python.Gpu PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
  TIMEOUT 600)
if(TETREFINE_APPS)
  set_property(TEST Python.Cpu APPEND PROPERTY ENVIRONMENT TETREFINE_REFINE=$<TARGET_FILE:refine>)
endif()
set_tests_properties(Python.Gpu PROPERTIES
  SKIP_REGULAR_EXPRESSION "= [0-9]+ skipped, [0-9]+ deselected(, [0-9]+ warnings?)? in ")
