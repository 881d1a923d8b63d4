# A project that uses tetrefine from outside. PROGRAMS lists its sources, and ORIGIN is a git URL to
# fetch tetrefine from, in place of an installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer VERSION 1 LANGUAGES ${LANGUAGES})
enable_testing()

if(ORIGIN)
  macro(note_settings variable)
    get_directory_property(options COMPILE_OPTIONS)
    set(${variable} "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}|${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
      "${CMAKE_POSITION_INDEPENDENT_CODE}|${CMAKE_EXPORT_COMPILE_COMMANDS}|${options}")
  endmacro()
  note_settings(before)
  include(FetchContent)
  FetchContent_Declare(tetrefine GIT_REPOSITORY ${ORIGIN} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(tetrefine)
  note_settings(after)
  if(NOT before STREQUAL after)
    message(FATAL_ERROR "tetrefine changed the settings from ${before} to ${after}")
  endif()
else()
  find_package(tetrefine 0.1 QUIET COMPONENTS no_such_part)
  if(tetrefine_FOUND)
    message(FATAL_ERROR "The package claims a component that it does not have")
  endif()
  # A program that was written for an earlier minor version finds this one too.
  find_package(tetrefine 0.1 REQUIRED COMPONENTS engine)
  find_package(tetrefine 0.2 REQUIRED COMPONENTS engine ${COMPONENTS})
endif()

# Before 3.25.2, CMake does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)

set(libraries_of_arrays.c tetrefine::c)
set(libraries_of_arrays.cpp tetrefine::engine)
set(libraries_of_files.cpp tetrefine::engine tetrefine::io)
set(libraries_of_job.cpp tetrefine::job)
set(libraries_of_ranks.cpp tetrefine::mpi)
set(libraries_of_kernel.cu tetrefine::engine)

foreach(source IN LISTS PROGRAMS)
  string(MAKE_C_IDENTIFIER ${source} program)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE ${libraries_of_${source}})
  add_test(NAME ${source} COMMAND ${program})
  set_tests_properties(${source} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
