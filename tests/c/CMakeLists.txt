enable_language(C)
find_package(Threads REQUIRED)

add_executable(c-tests
  adapt_test.c context_test.c curved_test.c errors_test.c main.c meaning_test.c mesh_test.c
  models_test.c remeshing_test.c steps_test.c support.c)
set_target_properties(c-tests PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(c-tests PRIVATE
  -O0 -Wall -Wextra -Wshadow -Wpedantic -Wstrict-prototypes $<$<BOOL:${TETREFINE_WERROR}>:-Werror>)
target_compile_definitions(c-tests PRIVATE
  VERSION="${PROJECT_VERSION}" HAS_CUDA=$<BOOL:${TETREFINE_HAS_CUDA}>)
target_link_libraries(c-tests PRIVATE tetrefine::c Threads::Threads m)
if(TETREFINE_HAS_CUDA)
  # A second runtime, beside the one within the library.
  target_link_libraries(c-tests PRIVATE CUDA::cudart_static)
endif()

foreach(suite adapt context curved errors meaning mesh models remeshing steps)
  foreach(backend cpu cuda)
    add_test(NAME C.${suite}/${backend} COMMAND c-tests ${suite} ${backend})
    set_tests_properties(C.${suite}/${backend} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
