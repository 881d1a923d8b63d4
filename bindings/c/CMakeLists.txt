file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# The engine is linked in, so that a caller needs no C++ compiler.
add_library(tetrefine_c SHARED ${sources})
add_library(tetrefine::c ALIAS tetrefine_c)
target_include_directories(tetrefine_c PRIVATE ${PROJECT_SOURCE_DIR}
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tetrefine_c PRIVATE tetrefine::engine)
if(TETREFINE_IO)
  target_link_libraries(tetrefine_c PRIVATE tetrefine::io)
  target_compile_definitions(tetrefine_c PRIVATE TETREFINE_HAS_IO)
endif()
tetrefine_set_flags(tetrefine_c)
tetrefine_set_exports(tetrefine_c ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The same with more calls, since handles and errors cannot pass between two libraries.
if(TETREFINE_MPI)
  add_library(tetrefine_c_mpi SHARED $<TARGET_OBJECTS:tetrefine_c> mpi/ranks.cpp)
  add_library(tetrefine::c_mpi ALIAS tetrefine_c_mpi)
  target_include_directories(tetrefine_c_mpi PRIVATE ${PROJECT_SOURCE_DIR} PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}/mpi/include>")
  target_link_libraries(tetrefine_c_mpi PUBLIC MPI::MPI_C
    PRIVATE tetrefine::mpi $<TARGET_NAME_IF_EXISTS:tetrefine::io>)
  tetrefine_set_flags(tetrefine_c_mpi)
  tetrefine_set_exports(tetrefine_c_mpi ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
