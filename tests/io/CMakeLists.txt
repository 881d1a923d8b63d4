find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT TETREFINE_VTK)
  list(FILTER sources EXCLUDE REGEX "/vtk_[a-z_]*.cpp$")
endif()
add_executable(io-tests ${sources})
tetrefine_set_flags(io-tests)
# The time goes into compiling these, not into running them.
target_compile_options(io-tests PRIVATE -O0)
target_compile_definitions(io-tests PRIVATE
  TETREFINE_CORPUS="${PROJECT_SOURCE_DIR}/../shared/corpus"
  TETREFINE_HAS_VTK=$<BOOL:${TETREFINE_VTK}>
  TETREFINE_HAS_EXODUS=$<BOOL:${TETREFINE_EXODUS}>
  TETREFINE_HAS_CGNS=$<BOOL:${TETREFINE_CGNS}>
  TETREFINE_HAS_XDMF=$<BOOL:${TETREFINE_XDMF}>)
target_include_directories(io-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(io-tests PRIVATE tetrefine::io TBB::tbb GTest::gmock GTest::gtest_main)
gtest_discover_tests(io-tests DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
