#include <stdio.h>
#include <string.h>

#include "support.h"

static const struct {
  const char* name;
  void (*run)(void);
} suites[] = {{"adapt", test_adapt},   {"context", test_context}, {"curved", test_curved},
              {"errors", test_errors}, {"files", test_files},     {"meaning", test_meaning},
              {"mesh", test_mesh},     {"models", test_models},   {"remeshing", test_remeshing},
              {"steps", test_steps}};

static int run_on(const char* backend_name, void (*run)(void)) {
  backend = strcmp(backend_name, "cuda") == 0 ? TETREFINE_CUDA : TETREFINE_CPU;
  const tetrefine_context_options options = {.struct_size = sizeof options, .backend = backend};
  const tetrefine_status status = tetrefine_context_create(&options, &context);
  if (backend == TETREFINE_CUDA && status == TETREFINE_BACKEND_ERROR) {
    printf("Skipped: %s\n", tetrefine_last_error());
    return 77;
  }
  OK(status);
  run();
  // Arrays may outlive their context.
  tetrefine_context_destroy(context);
  destroy_kept();
  return 0;
}

int main(int count, char** words) {
  for (size_t i = 0; count == 3 && i < sizeof suites / sizeof *suites; ++i) {
    if (strcmp(words[1], suites[i].name) == 0) return run_on(words[2], suites[i].run);
  }
  puts("usage: c-tests SUITE cpu|cuda");
  return 2;
}
