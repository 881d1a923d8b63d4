find_package(GTest REQUIRED)
find_package(TBB REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
include(GoogleTest)

add_library(test-support STATIC support/judge.cpp support/rational.cpp support/samples.cpp)
target_include_directories(test-support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC tetrefine::engine ${GMP_LIBRARY})
target_compile_options(test-support PRIVATE -O1)
tetrefine_set_flags(test-support)

add_executable(engine-tests
  engine/arrays_test.cpp
  engine/bisect_test.cpp
  engine/build_test.cpp
  engine/cavity_test.cpp
  engine/cloud_test.cpp
  engine/coarsen_test.cpp
  engine/context_test.cpp
  engine/host_memory_test.cpp
  engine/improve_test.cpp
  engine/insert_test.cpp
  engine/out_of_memory_test.cpp
  engine/mark_test.cpp
  engine/query_test.cpp
  engine/second_order_test.cpp
  engine/sequence_test.cpp
  engine/snap_test.cpp
  engine/tiny_test.cpp
  engine/transfer_test.cpp
  engine/uniform_test.cpp
  support/failing_new.cpp
)
tetrefine_add_to_both_backends(engine-tests
  kernels/box_tree_test.cpp
  kernels/choose_split_test.cpp
  kernels/curve_order_test.cpp
  kernels/expression_test.cpp
  kernels/nomination_test.cpp
  kernels/partition_test.cpp
  kernels/predicates_test.cpp
  kernels/scan_test.cpp
)
target_link_libraries(engine-tests PRIVATE test-support GTest::gmock GTest::gtest_main TBB::tbb)
tetrefine_set_flags(engine-tests)
# Inlined into other code, its operators look mismatched to GCC.
set_source_files_properties(support/failing_new.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Optimising test macros takes longer than running them.
target_compile_options(engine-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
gtest_discover_tests(engine-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(TETREFINE_IO)
  add_subdirectory(io)
  add_subdirectory(fuzz)
endif()
if(TETREFINE_APPS)
  add_subdirectory(app)
endif()
if(TETREFINE_C)
  add_subdirectory(c)
endif()
if(TETREFINE_PYTHON)
  add_subdirectory(python)
endif()
if(TETREFINE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(package)
endif()
