# The installed package, and its archive.
#
# Its libraries are shared ones, made of the static libraries' objects. They keep oneTBB, fmt, VTK
# and the CUDA runtime to themselves, so a caller's build needs none of these.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tetrefine)

# Installs `target` as tetrefine::NAME, with the headers in the folder `headers`.
function(tetrefine_install_library target name headers)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    OUTPUT_NAME tetrefine_${name}
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} EXPORT tetrefine INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${headers}/ TYPE INCLUDE)
endfunction()

# The other arguments are those of target_link_libraries.
function(tetrefine_install_cxx_library name headers)
  set(static tetrefine_${name})
  set(shared tetrefine_${name}_shared)
  # The linker script picks the exports, whatever a parent project hides.
  set_property(TARGET ${static} PROPERTY CXX_VISIBILITY_PRESET)
  add_library(${shared} SHARED $<TARGET_OBJECTS:${static}>)
  set_target_properties(${shared} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${shared} ${ARGN})
  target_compile_features(${shared} INTERFACE cxx_std_20)
  tetrefine_set_exports(${shared} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  # Unlike C's, the C++ structs change their layout as they grow.
  set_target_properties(${shared} PROPERTIES
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  tetrefine_install_library(${shared} ${name} ${headers})
endfunction()

tetrefine_install_cxx_library(engine include PRIVATE tetrefine_engine)
if(TETREFINE_IO)
  tetrefine_install_cxx_library(io io/include PRIVATE tetrefine_io)
endif()
if(TETREFINE_HAS_JOB)
  find_package(fmt REQUIRED)
  find_package(Threads REQUIRED)
  tetrefine_install_cxx_library(job engine/job/include
    PUBLIC tetrefine_engine_shared tetrefine_io_shared PRIVATE fmt::fmt Threads::Threads)
  set_target_properties(tetrefine_job_shared PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
if(TETREFINE_C)
  tetrefine_install_library(tetrefine_c c bindings/c/include)
endif()
if(TETREFINE_MPI)
  tetrefine_install_cxx_library(mpi mpi/include
    PUBLIC tetrefine_engine_shared MPI::MPI_CXX PRIVATE ${ZOLTAN_LIBRARY})
  set_target_properties(tetrefine_mpi_shared PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
if(TARGET tetrefine_c_mpi)
  tetrefine_install_library(tetrefine_c_mpi c_mpi bindings/c/mpi/include)
endif()
if(TARGET refine-mpi)
  set_target_properties(refine-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS refine-mpi)
endif()
if(TETREFINE_APPS)
  set_target_properties(refine PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS refine)
  install(FILES apps/paraview/tetrefine_plugin.py DESTINATION ${CMAKE_INSTALL_DATADIR}/tetrefine)
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(EXPORT tetrefine NAMESPACE tetrefine:: FILE tetrefine-targets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/tetrefine-config.cmake.in package/tetrefine-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/tetrefine-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/build" /\\.git/ /__pycache__/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
