include(CheckLanguage)
include(CMakeDependentOption)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

# Within another project, the file formats are offered only as far as their libraries are there.
set(io_default ON)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED TETREFINE_IO)
  find_package(fmt QUIET)
  find_package(ZLIB QUIET)
  find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h)
  if(NOT fmt_FOUND OR NOT ZLIB_FOUND OR NOT FAST_FLOAT_INCLUDE_DIR)
    set(io_default OFF)
  endif()
endif()

set(TETREFINE_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO if it can be built")
option(TETREFINE_IO "Build the file readers and writers" ${io_default})

# Each module is loaded whenever a program starts, so the list is kept short.
set(TETREFINE_VTK_MODULES CommonCore CommonDataModel IOCore IOXMLParser)
set(vtk_default ON)
if(NOT PROJECT_IS_TOP_LEVEL AND TETREFINE_IO AND NOT DEFINED TETREFINE_VTK)
  find_package(VTK 9.1 QUIET COMPONENTS ${TETREFINE_VTK_MODULES})
  if(NOT VTK_FOUND)
    set(vtk_default OFF)
  endif()
endif()
cmake_dependent_option(TETREFINE_VTK "Read and write VTK files" ${vtk_default} TETREFINE_IO OFF)

# These formats use the libraries that come with VTK, and are built where it has them.
set(TETREFINE_EXODUS_MODULES exodusII netcdf)
set(TETREFINE_CGNS_MODULES cgns)
set(TETREFINE_XDMF_MODULES hdf5 pugixml)
foreach(format IN ITEMS EXODUS CGNS XDMF)
  if(TETREFINE_VTK AND (TETREFINE_${format} OR NOT DEFINED TETREFINE_${format}))
    enable_language(C) # for CMake's search for HDF5
    find_package(VTK 9.1 QUIET COMPONENTS ${TETREFINE_${format}_MODULES})
  endif()
  cmake_dependent_option(TETREFINE_${format} "Read and write ${format} files" "${VTK_FOUND}" TETREFINE_VTK OFF)
endforeach()

cmake_dependent_option(TETREFINE_APPS "Build the programs" ${PROJECT_IS_TOP_LEVEL} TETREFINE_IO OFF)
cmake_dependent_option(TETREFINE_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL} TETREFINE_VTK OFF)
# Only what is built for several ranks links these.
set(mpi_default OFF)
if(TETREFINE_MPI OR (PROJECT_IS_TOP_LEVEL AND NOT SKBUILD AND NOT DEFINED TETREFINE_MPI))
  set(MPI_CXX_SKIP_MPICXX ON)
  enable_language(C)
  find_package(MPI QUIET COMPONENTS C CXX)
  find_path(ZOLTAN_INCLUDE_DIR zoltan.h PATH_SUFFIXES trilinos)
  find_library(ZOLTAN_LIBRARY NAMES trilinos_zoltan zoltan)
  if(MPI_FOUND AND ZOLTAN_INCLUDE_DIR AND ZOLTAN_LIBRARY)
    set(mpi_default ON)
  elseif(TETREFINE_MPI)
    message(FATAL_ERROR "TETREFINE_MPI needs MPI and Zoltan (libopenmpi-dev, libtrilinos-zoltan-dev)")
  endif()
endif()
option(TETREFINE_MPI "Build distributed meshes" ${mpi_default})
option(TETREFINE_C "Build the C library" ON)
option(TETREFINE_PYTHON "Build the Python module" OFF)
option(TETREFINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(TETREFINE_INSTALL "Install the package" ${PROJECT_IS_TOP_LEVEL} "NOT SKBUILD" OFF)
option(TETREFINE_UNITY "Compile each folder as one unit, which makes a first build quicker" OFF)
option(TETREFINE_WERROR "Treat warnings as errors" OFF)

# Jobs come with the file formats, if the library for their reports is there. The programs need them.
set(TETREFINE_HAS_JOB OFF)
if(TETREFINE_IO)
  find_package(nlohmann_json 3.9 QUIET)
  if(nlohmann_json_FOUND OR TETREFINE_APPS)
    set(TETREFINE_HAS_JOB ON)
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Sets the warnings, and forbids fused multiply-adds: the back ends must round alike.
function(tetrefine_set_flags target)
  set(host -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # The parent's flags reach this code too, and the exact tests need IEEE arithmetic.
    list(PREPEND host -fno-fast-math)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees an overlap, which is not there, in sums of strings.
    list(APPEND host -Wno-restrict)
  endif()
  set(cuda --fmad=false --extended-lambda --expt-relaxed-constexpr)
  if(TETREFINE_WERROR)
    list(APPEND host -Werror)
    list(APPEND cuda --Werror=all-warnings)
  endif()
  list(JOIN host "," host_for_nvcc)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host};-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda};-Xcompiler=${host_for_nvcc}>")
endfunction()

# Versions a shared library, and has it export only what the linker script names. So the CUDA
# runtime within it never meets the caller's.
function(tetrefine_set_exports target script)
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${script})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
endfunction()
