find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python module needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# With PYTHONPATH set to python/ in the build folder, the package can be imported from there.
set(package ${PROJECT_BINARY_DIR}/python/tetrefine)

function(tetrefine_add_module target name library)
  # Before Python 3.12, only with its back end as a package can nanobind keep to the stable ABI.
  if(SKBUILD_SABI_VERSION)
    set(back_end BACKEND_MODULE nanobind_backend)
  endif()
  nanobind_add_module(${target} NB_SUPPRESS_WARNINGS NB_DOMAIN tetrefine ${back_end} ${ARGN})
  if(NOT back_end)
    get_target_property(nanobind_library ${target} LINK_LIBRARIES)
  endif()
  # Reading nanobind's headers takes most of the time, for its own library as for the module.
  set_target_properties(${target} ${nanobind_library} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${package})
  target_link_libraries(${target} PRIVATE ${library})
  tetrefine_set_flags(${target})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Keeps the engine's CUDA runtime apart from those of CuPy and PyTorch.
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  endif()
endfunction()

file(GLOB core CONFIGURE_DEPENDS core/*.cpp)
tetrefine_add_module(tetrefine_python _core tetrefine::engine ${core})
set(binaries tetrefine_python)
if(TETREFINE_IO)
  tetrefine_add_module(tetrefine_python_files _files tetrefine::io files/module.cpp core/gil.cpp)
  add_dependencies(tetrefine_python tetrefine_python_files)
  list(APPEND binaries tetrefine_python_files)
endif()

if(TETREFINE_MPI)
  tetrefine_add_module(tetrefine_python_mpi _mpi tetrefine::mpi mpi/module.cpp core/gil.cpp)
  target_include_directories(tetrefine_python_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(tetrefine_python tetrefine_python_mpi)
  list(APPEND binaries tetrefine_python_mpi)
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS tetrefine/*.py tetrefine/*.pyi tetrefine/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()
if(TETREFINE_APPS)
  add_dependencies(tetrefine_python refine)
  list(APPEND binaries refine)
  file(CREATE_LINK ../../refine ${package}/refine SYMBOLIC)
endif()

if(TETREFINE_LIBRARY_TYPE STREQUAL "SHARED")
  foreach(part IN ITEMS engine io)
    if(NOT TARGET tetrefine_${part})
      continue()
    endif()
    tetrefine_set_exports(tetrefine_${part} ${PROJECT_SOURCE_DIR}/cmake/exports.map)
    set_property(TARGET tetrefine_${part} PROPERTY VERSION)
    set_property(TARGET tetrefine_${part} PROPERTY SOVERSION)
    # Its name is not that of the C++ package's, which may be on the library path.
    set_target_properties(tetrefine_${part} PROPERTIES
      OUTPUT_NAME tetrefine_python_${part} DEFINE_SYMBOL "")
    list(APPEND binaries tetrefine_${part})
  endforeach()
  set_target_properties(${binaries} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${binaries} DESTINATION tetrefine COMPONENT python)
  install(FILES _tetrefine_refine.py DESTINATION . COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/apps/paraview/tetrefine_plugin.py
    DESTINATION ${SKBUILD_DATA_DIR}/share/tetrefine COMPONENT python)
endif()
