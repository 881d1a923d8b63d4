find_package(fmt REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

find_package(Iconv REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB vtk_sources CONFIGURE_DEPENDS src/vtk/read/xml*.cpp)
list(REMOVE_ITEM sources ${vtk_sources} ${CMAKE_CURRENT_SOURCE_DIR}/src/vtk/unavailable.cpp)
list(FILTER sources EXCLUDE REGEX "/io/src/(exodus|cgns|xdmf)/[a-z_]*.cpp$")

add_library(tetrefine_io ${TETREFINE_LIBRARY_TYPE} ${sources})
add_library(tetrefine::io ALIAS tetrefine_io)
tetrefine_set_flags(tetrefine_io)
target_include_directories(tetrefine_io PUBLIC include PRIVATE src)
target_include_directories(tetrefine_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(tetrefine_io PUBLIC tetrefine_headers
  PRIVATE fmt::fmt Iconv::Iconv TBB::tbb ZLIB::ZLIB)

if(TETREFINE_VTK)
  find_package(VTK 9.1 QUIET COMPONENTS ${TETREFINE_VTK_MODULES})
  if(NOT VTK_FOUND)
    message(FATAL_ERROR "VTK 9.1 or later is not found. Install it (libvtk9-dev), or configure "
                        "with -DTETREFINE_VTK=OFF to do without reading .vtu files.")
  endif()
  target_sources(tetrefine_io PRIVATE ${vtk_sources})
  list(TRANSFORM TETREFINE_VTK_MODULES PREPEND VTK:: OUTPUT_VARIABLE vtk_modules)
  target_link_libraries(tetrefine_io PRIVATE ${vtk_modules})
else()
  target_sources(tetrefine_io PRIVATE src/vtk/unavailable.cpp)
endif()

foreach(format IN ITEMS exodus cgns xdmf)
  string(TOUPPER ${format} name)
  set_property(SOURCE src/optional_formats.cpp APPEND PROPERTY
    COMPILE_DEFINITIONS TETREFINE_HAS_${name}=$<BOOL:${TETREFINE_${name}}>)
  if(TETREFINE_${name})
    find_package(VTK 9.1 QUIET REQUIRED COMPONENTS ${TETREFINE_${name}_MODULES})
    list(TRANSFORM TETREFINE_${name}_MODULES PREPEND VTK:: OUTPUT_VARIABLE vtk_modules)
    target_sources(tetrefine_io PRIVATE src/${format}/read.cpp src/${format}/write.cpp)
    target_link_libraries(tetrefine_io PRIVATE ${vtk_modules})
  endif()
endforeach()
