find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python module needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

file(GLOB core CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(tetrefine_python NB_SUPPRESS_WARNINGS NB_DOMAIN tetrefine ${core})
# Reading nanobind's headers takes most of the time, for its own library as for the module.
get_target_property(nanobind_library tetrefine_python LINK_LIBRARIES)
set_target_properties(${nanobind_library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(tetrefine_python PRIVATE tetrefine::engine)
tetrefine_set_flags(tetrefine_python)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Keeps the engine's CUDA runtime apart from those of CuPy and PyTorch.
  target_link_options(tetrefine_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

# With PYTHONPATH set to python/ in the build folder, the package can be imported from there.
set(package ${PROJECT_BINARY_DIR}/python/tetrefine)
set_target_properties(tetrefine_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS tetrefine/*.py tetrefine/*.pyi tetrefine/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  install(TARGETS tetrefine_python LIBRARY DESTINATION tetrefine COMPONENT python)
endif()
