# Programs that time other libraries on refine-bench's jobs. They are a project of their own, which
# `./run compare` builds, so that no peer comes near the library.
cmake_minimum_required(VERSION 3.22)
project(tetrefine_drivers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(root ${PROJECT_SOURCE_DIR}/../../..)

function(add_driver peer)
  add_executable(time-${peer} time_${peer}.cpp)
  target_include_directories(time-${peer} PRIVATE ${root} ${root}/include)
  target_compile_options(time-${peer} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  target_link_libraries(time-${peer} PRIVATE ${ARGN})
endfunction()

# Adds the driver of a peer that has a header and these libraries, but no CMake package.
function(add_plain_driver peer header)
  add_driver(${peer})
  find_path(${peer}_headers ${header} REQUIRED)
  target_include_directories(time-${peer} SYSTEM PRIVATE ${${peer}_headers})
  foreach(name ${ARGN})
    find_library(${name}_library ${name} REQUIRED)
    target_link_libraries(time-${peer} PRIVATE ${${name}_library})
  endforeach()
endfunction()

# The peers may need a newer C++ runtime than the compiler's, and then bring it along.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE library_folders)
link_directories(${library_folders})

find_package(CGAL 6 REQUIRED)
find_package(TBB REQUIRED)
include(CGAL_TBB_support)
add_driver(cgal CGAL::CGAL CGAL::TBB_support)
add_plain_driver(gmsh gmsh.h gmsh)
add_plain_driver(mfem mfem.hpp mfem HYPRE mpi)
