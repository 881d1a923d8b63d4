#include <stdio.h>
#include <string.h>

#include "support.h"

static void a_point_outside_takes_the_nearest_value(void) {
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_locations* found = NULL;
  tetrefine_array* values = NULL;
  OK(tetrefine_mesh_locate_nearest(mesh, reals((double[]){0.5, 9, 0.25}, 1, 3), &found));
  OK(tetrefine_mesh_sample(mesh, found, TETREFINE_VERTICES, linear_on_cube(), &values));
  CHECK(is_linear(keep(values), reals((double[]){0.5, 1, 0.25}, 1, 3)));
  tetrefine_locations_destroy(found);
  tetrefine_mesh_destroy(mesh);
}

static void values_follow_renumbering(void) {
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_step* step = NULL;
  tetrefine_array* values = NULL;
  OK(tetrefine_mesh_renumber(mesh, &step));
  OK(tetrefine_step_transfer(step, TETREFINE_VERTICES, linear_on_cube(), &values));
  CHECK(is_linear(keep(values), vertices_of(mesh)));
  CHECK(!is_linear(linear_on_cube(), vertices_of(mesh)));
  tetrefine_step_destroy(step);
  tetrefine_mesh_destroy(mesh);
}

#if HAS_IO
static void count_lost_fields(const char* message, void* count) {
  *(int*)count += strstr(message, "speed") != NULL;
}

static void files_come_back(void) {
  const char* path = backend == TETREFINE_CUDA ? "cube-cuda.msh" : "cube-cpu.msh";
  const char* deck = backend == TETREFINE_CUDA ? "cube-cuda.inp" : "cube-cpu.inp";
  tetrefine_mesh *mesh = make_cube(context), *read = NULL;
  tetrefine_view values;
  int warnings = 0;
  const tetrefine_file_options options = {
      .struct_size = sizeof options, .on_warning = count_lost_fields, .user_data = &warnings};
  OK(tetrefine_mesh_set_field(mesh, TETREFINE_VERTICES, "speed", linear_on_cube()));
  OK(tetrefine_mesh_write(mesh, path, NULL));
  OK(tetrefine_mesh_write(mesh, deck, &options));
  CHECK(warnings == 1);

  OK(tetrefine_mesh_read(context, deck, NULL, &read));
  OK(tetrefine_mesh_refine_uniformly(read, 1, NULL, NULL));
  OK(tetrefine_mesh_fields_from(read, path, NULL));
  OK(tetrefine_mesh_field(read, TETREFINE_VERTICES, "speed", &values));
  CHECK(values.rows == 27 && is_linear(values, vertices_of(read)));
  tetrefine_mesh_destroy(read);

  CHECK(remove(path) == 0 && remove(deck) == 0);
  CHECK(tetrefine_mesh_read(context, path, NULL, &read) && last_error_has(path) && !read);
  REFUSED(tetrefine_mesh_write(mesh, NULL, NULL), "`path` is null");
  tetrefine_mesh_destroy(mesh);
}
#else
static void files_come_back(void) {
  tetrefine_mesh* mesh = NULL;
  FAILS(tetrefine_mesh_read(context, "a.msh", NULL, &mesh), TETREFINE_OTHER_ERROR,
        "no file formats");
}
#endif

void test_files(void) {
  a_point_outside_takes_the_nearest_value();
  values_follow_renumbering();
  files_come_back();
}
