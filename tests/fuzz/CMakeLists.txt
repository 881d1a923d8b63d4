option(TETREFINE_FUZZ "Build the fuzzer, which needs clang, in place of the replay" OFF)

# The targets, which the fuzzer and the replay of its findings share. See fuzz.sh.
add_library(fuzz-targets OBJECT expression_target.cpp reader_targets.cpp
  ${PROJECT_SOURCE_DIR}/kernels/expression/compile.cpp)
target_include_directories(fuzz-targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz-targets PUBLIC tetrefine::io)
tetrefine_set_flags(fuzz-targets)

if(NOT TETREFINE_FUZZ)
  target_sources(fuzz-targets PRIVATE replay.cpp)
  target_compile_options(fuzz-targets PRIVATE -O0)
  add_executable(fuzz-replay)
  target_link_libraries(fuzz-replay PRIVATE fuzz-targets)
  file(GLOB folders CONFIGURE_DEPENDS findings/* seeds/*)
  if(NOT TETREFINE_VTK)
    list(FILTER folders EXCLUDE REGEX "/vtk_[a-z_]*$")
  endif()
  if(NOT TETREFINE_XDMF)
    list(FILTER folders EXCLUDE REGEX "/xdmf$")
  endif()
  add_test(NAME Fuzz.FindingsStayMended COMMAND fuzz-replay ${folders})
  set_tests_properties(Fuzz.FindingsStayMended PROPERTIES TIMEOUT 60)
  return()
endif()

foreach(target tetrefine_io fuzz-targets)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_definitions(${target} PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endforeach()

add_executable(fuzzer fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz-targets -fsanitize=fuzzer)

add_executable(fuzz-seeds seeds.cpp)
target_include_directories(fuzz-seeds PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz-seeds PRIVATE tetrefine::io)
