find_package(fmt REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

add_library(tetrefine_io STATIC
  src/io.cpp
  src/output_file.cpp
  src/common/element_lookup.cpp
  src/common/file_context.cpp
  src/common/mesh_builder.cpp
  src/common/mesh_edits.cpp
  src/common/number_index.cpp
  src/common/region_field.cpp
  src/common/scanner.cpp
  src/common/text.cpp
  src/gmsh/element_types.cpp
  src/gmsh/entities.cpp
  src/gmsh/input.cpp
  src/gmsh/read.cpp
  src/gmsh/views.cpp
  src/ply/header.cpp
  src/ply/read.cpp
  src/table/columns.cpp
  src/table/read.cpp
  src/table/rows.cpp)
add_library(tetrefine::io ALIAS tetrefine_io)
tetrefine_set_flags(tetrefine_io)
target_include_directories(tetrefine_io PUBLIC include PRIVATE src)
target_include_directories(tetrefine_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(tetrefine_io PUBLIC tetrefine_headers PRIVATE fmt::fmt)

if(TETREFINE_VTK)
  # Each module is loaded whenever a program starts, so the list is kept short.
  set(vtk_modules CommonCore CommonDataModel CommonExecutionModel CommonMisc IOLegacy IOXML)
  find_package(VTK 9.1 QUIET COMPONENTS ${vtk_modules})
  if(NOT VTK_FOUND)
    message(FATAL_ERROR "VTK 9.1 or later is not found. Install it (libvtk9-dev), or configure "
                        "with -DTETREFINE_VTK=OFF to do without .vtu and .vtk files.")
  endif()
  target_sources(tetrefine_io PRIVATE
    src/vtk/annotations.cpp
    src/vtk/from_grid.cpp
    src/vtk/legacy.cpp
    src/vtk/legacy_check.cpp
    src/vtk/message_trap.cpp
    src/vtk/to_grid.cpp
    src/vtk/xml.cpp)
  list(TRANSFORM vtk_modules PREPEND VTK::)
  target_link_libraries(tetrefine_io PRIVATE ${vtk_modules})
else()
  target_sources(tetrefine_io PRIVATE src/vtk/unavailable.cpp)
endif()
