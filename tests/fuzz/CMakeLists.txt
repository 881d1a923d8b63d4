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
    list(FILTER folders EXCLUDE REGEX "/vtk_[a-z]*$")
  endif()
  add_test(NAME Fuzz.FindingsStayMended COMMAND fuzz-replay ${folders})
  set_tests_properties(Fuzz.FindingsStayMended PROPERTIES TIMEOUT 60)
  return()
endif()

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
foreach(target tetrefine_io fuzz-targets)
  target_compile_options(${target} PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer-no-link ${sanitizers})
  target_compile_definitions(${target} PRIVATE
    _GLIBCXX_ASSERTIONS FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endforeach()

# Instrumented code is slow to compile. So each folder is one unit, and the writers go without.
set_target_properties(tetrefine_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources tetrefine_io SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME unit)
  if(source MATCHES "(write[a-z_/]*|output[a-z_]*|groups_to_sets|short_real)\\.cpp$")
    set(property COMPILE_OPTIONS "-O0;-fno-sanitize=all")
  else()
    set(property UNITY_GROUP ${unit})
  endif()
  set_property(SOURCE ${source} TARGET_DIRECTORY tetrefine_io PROPERTY ${property})
endforeach()

add_executable(fuzzer fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz-targets -fsanitize=fuzzer ${sanitizers})

add_executable(fuzz-seeds seeds.cpp)
target_include_directories(fuzz-seeds PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz-seeds PRIVATE tetrefine::io ${sanitizers})
