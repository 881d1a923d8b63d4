file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# The engine is linked in, so that a caller needs no C++ compiler.
add_library(tetrefine_c SHARED ${sources})
add_library(tetrefine::c ALIAS tetrefine_c)
target_include_directories(tetrefine_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tetrefine_c PRIVATE tetrefine::engine)
tetrefine_set_flags(tetrefine_c)
tetrefine_set_exports(tetrefine_c ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
