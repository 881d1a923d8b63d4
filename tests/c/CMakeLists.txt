enable_language(C)
find_package(Threads REQUIRED)

add_executable(c-tests
  adapt_test.c context_test.c curved_test.c errors_test.c files_test.c main.c meaning_test.c
  mesh_test.c models_test.c remeshing_test.c steps_test.c support.c)
set_target_properties(c-tests PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(c-tests PRIVATE
  -O0 -Wall -Wextra -Wshadow -Wpedantic -Wstrict-prototypes $<$<BOOL:${TETREFINE_WERROR}>:-Werror>)
target_compile_definitions(c-tests PRIVATE
  VERSION="${PROJECT_VERSION}" HAS_CUDA=$<BOOL:${TETREFINE_HAS_CUDA}>
  HAS_IO=$<BOOL:${TETREFINE_IO}>)
target_link_libraries(c-tests PRIVATE tetrefine::c Threads::Threads m)
if(TETREFINE_HAS_CUDA)
  # A second runtime, beside the one within the library.
  target_link_libraries(c-tests PRIVATE CUDA::cudart_static)
endif()

foreach(suite adapt context curved errors files meaning mesh models remeshing steps)
  foreach(backend cpu cuda)
    add_test(NAME C.${suite}/${backend} COMMAND c-tests ${suite} ${backend})
    set_tests_properties(C.${suite}/${backend} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER AND TETREFINE_IO)
  enable_language(Fortran)
  add_executable(fortran-test
    ${PROJECT_SOURCE_DIR}/bindings/c/include/tetrefine/tetrefine.f90 module_test.f90)
  target_compile_options(fortran-test PRIVATE
    "$<$<Fortran_COMPILER_ID:GNU>:-O0;-std=f2018;-Wall;-fcheck=all>")
  target_link_libraries(fortran-test PRIVATE tetrefine::c)
  add_test(NAME Fortran.Module COMMAND fortran-test)
else()
  message(STATUS "tetrefine: the Fortran test is left out, since it needs a compiler and files")
endif()
