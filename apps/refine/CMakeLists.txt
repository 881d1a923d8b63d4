find_package(Threads REQUIRED)

# Apart from `main`, so that tests can end a process as the command does.
add_library(refine-parts STATIC command.cpp console.cpp flags.cpp sudden_end.cpp summary.cpp)
target_include_directories(refine-parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(refine-parts PUBLIC
  tetrefine::job CLI11::CLI11 fmt::fmt TBB::tbb Threads::Threads)
tetrefine_set_flags(refine-parts)

add_executable(refine main.cpp)
target_link_libraries(refine PRIVATE refine-parts)
tetrefine_set_flags(refine)

if(TETREFINE_MPI)
  add_executable(refine-mpi main_mpi.cpp)
  target_link_libraries(refine-mpi PRIVATE refine-parts tetrefine_mpi_job)
  tetrefine_set_flags(refine-mpi)
endif()
