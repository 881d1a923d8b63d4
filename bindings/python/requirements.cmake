# For pip, before the project looks for its libraries. Those that the system lacks come from the
# build's requirements in pyproject.toml, and `find_package` is led to them.

set(borrowed ${PROJECT_BINARY_DIR}/borrowed)

# Sets `result` to the file of an installed distribution whose path ends as the pattern says.
function(tetrefine_file_of result distribution pattern)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "if True:
      from importlib.metadata import files
      print(next(each.locate().resolve() for each in files('${distribution}') if each.match('${pattern}')))"
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failure ERROR_QUIET)
  if(failure)
    message(FATAL_ERROR "A library is missing. Install its development files, or in this "
                        "environment: pip install ${distribution}")
  endif()
  set(${result} ${path} PARENT_SCOPE)
endfunction()

# From now on the package is found, as this target.
function(tetrefine_provide package target include_path)
  message(STATUS "tetrefine: ${package} from ${include_path}")
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${include_path})
  set(start ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}Config)
  file(TOUCH ${start}.cmake)
  file(WRITE ${start}Version.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
endfunction()

# Unless the system has the package. The last two arguments, if any, are a distribution and its
# shared library, which is installed with ours: pip removes the requirements after the build.
function(tetrefine_borrow package target distribution header)
  # The path leads to the requirements, which would pass for the system's.
  set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
  find_package(${package} QUIET)
  if(${package}_FOUND)
    return()
  endif()
  tetrefine_file_of(path ${distribution} include/${header})
  string(REGEX REPLACE "/${header}$" "" include_path ${path})
  tetrefine_provide(${package} ${target} ${include_path})
  if(ARGN)
    tetrefine_file_of(library ${ARGN})
    file(COPY ${library} DESTINATION ${borrowed})
    target_link_libraries(${target} INTERFACE ${borrowed}/${ARGV5})
    install(FILES ${library} DESTINATION tetrefine COMPONENT python)
  endif()
endfunction()

# PyPI has no CLI11. If it cannot be had from its makers either, only the command is left out.
function(tetrefine_download_cli11)
  set(TETREFINE_CLI11_URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
    CACHE STRING "Where to get the sources of CLI11 2.1.2")
  set(expected 26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb)
  set(archive ${borrowed}/CLI11.tar.gz)
  file(DOWNLOAD ${TETREFINE_CLI11_URL} ${archive} TLS_VERIFY ON TIMEOUT 60 STATUS status)
  file(SHA256 ${archive} found)
  if(found STREQUAL expected)
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${borrowed})
    tetrefine_provide(CLI11 CLI11::CLI11 ${borrowed}/CLI11-2.1.2/include)
  else()
    message(WARNING "CLI11 is neither installed nor at ${TETREFINE_CLI11_URL} (${status}), so the "
                    "package gets no command.")
    set(TETREFINE_APPS OFF CACHE BOOL "" FORCE)
  endif()
endfunction()

tetrefine_borrow(TBB TBB::tbb tbb-devel tbb/tbb.h tbb libtbb.so.12)
tetrefine_borrow(fmt fmt::fmt cmeel-fmt fmt/format.h cmeel-fmt libfmt.so.12)
# From 12.2 on, fmt/core.h has `fmt::format` only if asked.
target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
tetrefine_borrow(ZLIB ZLIB::ZLIB cmeel-zlib zlib.h cmeel-zlib libz.so.1)
tetrefine_borrow(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json nlohmann/json.hpp)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h PATHS ${CMAKE_CURRENT_LIST_DIR}/standard)

find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
  tetrefine_download_cli11()
endif()

if(NOT DEFINED TETREFINE_VTK)
  find_package(VTK 9.1 QUIET COMPONENTS CommonCore IOXMLParser)
  set(TETREFINE_VTK ${VTK_FOUND} CACHE BOOL "Read VTK's XML files")
endif()
