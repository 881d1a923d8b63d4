find_package(fmt REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

find_package(Iconv REQUIRED)
find_package(TBB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB vtk_sources CONFIGURE_DEPENDS src/vtk/*.cpp)
list(REMOVE_ITEM sources ${vtk_sources})
list(FILTER vtk_sources EXCLUDE REGEX "/unavailable.cpp$")

add_library(tetrefine_io STATIC ${sources})
add_library(tetrefine::io ALIAS tetrefine_io)
tetrefine_set_flags(tetrefine_io)
target_include_directories(tetrefine_io PUBLIC include PRIVATE src)
target_include_directories(tetrefine_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(tetrefine_io PUBLIC tetrefine_headers PRIVATE fmt::fmt Iconv::Iconv TBB::tbb)

if(TETREFINE_VTK)
  # Each module is loaded whenever a program starts, so the list is kept short.
  set(vtk_modules CommonCore CommonDataModel CommonExecutionModel CommonMisc IOLegacy IOXML)
  find_package(VTK 9.1 QUIET COMPONENTS ${vtk_modules})
  if(NOT VTK_FOUND)
    message(FATAL_ERROR "VTK 9.1 or later is not found. Install it (libvtk9-dev), or configure "
                        "with -DTETREFINE_VTK=OFF to do without .vtu and .vtk files.")
  endif()
  target_sources(tetrefine_io PRIVATE ${vtk_sources})
  list(TRANSFORM vtk_modules PREPEND VTK::)
  target_link_libraries(tetrefine_io PRIVATE ${vtk_modules})
else()
  target_sources(tetrefine_io PRIVATE src/vtk/unavailable.cpp)
endif()
