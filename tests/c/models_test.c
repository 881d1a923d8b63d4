#include "support.h"

static void periodic_sides_go_on_matching(void) {
  tetrefine_mesh* mesh = make_cube(context);
  REFUSED(tetrefine_mesh_add_period(mesh, NULL, NULL), "`shift` is null");
  OK(tetrefine_mesh_add_period(mesh, (double[]){1, 0, 0}, NULL));
  const tetrefine_size_target target = {.struct_size = sizeof target, .size = "0.3 + x"};
  OK(tetrefine_mesh_refine_to_size(mesh, &target, NULL, NULL));

  int64_t count = 0;
  double shift[3];
  tetrefine_array* array = NULL;
  OK(tetrefine_mesh_period_count(mesh, &count));
  REFUSED(tetrefine_mesh_period(mesh, count, NULL, NULL, NULL), "under 1");
  OK(tetrefine_mesh_period(mesh, 0, shift, NULL, &array));
  const tetrefine_view pairs = keep(array), vertices = vertices_of(mesh);
  CHECK(pairs.rows > 4 && shift[0] == 1);
  for (int64_t i = 0; i < pairs.rows; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      NEAR(entry(vertices, (int64_t)entry(pairs, i, 0), axis) + shift[axis],
           entry(vertices, (int64_t)entry(pairs, i, 1), axis));
    }
  }
  OK(tetrefine_mesh_doubled_faces(mesh, &count));
  CHECK(count == 0);
  tetrefine_mesh_destroy(mesh);
}

static void a_rotation_comes_back(void) {
  tetrefine_mesh* mesh = make_cube(context);
  const double quarter[9] = {0, -1, 0, 1, 0, 0, 0, 0, 1};
  double rotation[9];
  OK(tetrefine_mesh_add_period(mesh, (double[]){0, 0, 0}, quarter));
  OK(tetrefine_mesh_period(mesh, 0, NULL, rotation, NULL));
  for (int i = 0; i < 9; ++i) NEAR(rotation[i], quarter[i]);
  tetrefine_mesh_destroy(mesh);
}

static void frozen_cells_are_held(void) {
  const int32_t regions[6] = {7, 7, 7, 7, 7, 7};
  const tetrefine_mesh_tags tags = {.struct_size = sizeof tags,
                                    .cell_regions = integers(regions, 6, 1)};
  tetrefine_mesh* mesh = NULL;
  OK(tetrefine_mesh_create(context, reals(*cube_vertices, 8, 3), integers(*cube_cells, 6, 4), &tags,
                           &mesh));
  REFUSED(tetrefine_mesh_freeze(mesh, (const char*[]){"bolt"}, 1), "bolt");
  OK(tetrefine_mesh_freeze(mesh, (const char*[]){"7"}, 1));
  const tetrefine_size_target target = {.struct_size = sizeof target, .size = "0.9"};
  tetrefine_step* step = NULL;
  tetrefine_array* held = NULL;
  OK(tetrefine_mesh_refine_to_size(mesh, &target, NULL, &step));
  OK(tetrefine_step_held_cells(step, &held));
  CHECK(keep(held).rows == 6 && cells_of(mesh).rows == 6);
  OK(tetrefine_mesh_freeze(mesh, NULL, 0));
  OK(tetrefine_mesh_refine_to_size(mesh, &target, NULL, NULL));
  CHECK(cells_of(mesh).rows > 6);
  tetrefine_step_destroy(step);
  tetrefine_mesh_destroy(mesh);
}

static void a_prism_is_divided_with_its_tetrahedron(void) {
  const double vertices[7][3] = {{0, 0, 0},  {1, 0, 0},  {0, 1, 0}, {0, 0, 1},
                                 {0, 0, -1}, {1, 0, -1}, {0, 1, -1}};
  const int32_t cell[4] = {0, 1, 2, 3}, prism[6] = {0, 1, 2, 4, 5, 6};
  tetrefine_other_cells block = {99, integers(prism, 1, 6)};
  const tetrefine_mesh_tags tags = {.struct_size = sizeof tags, .others = &block, .other_count = 1};
  const tetrefine_view points = reals(*vertices, 7, 3), cells = integers(cell, 1, 4);
  tetrefine_mesh* mesh = NULL;
  REFUSED(tetrefine_mesh_create(context, points, cells, &tags, &mesh), "tags.others[0].shape");
  block.shape = TETREFINE_HEXAHEDRON;
  REFUSED(tetrefine_mesh_create(context, points, cells, &tags, &mesh), "6 nodes");
  block.shape = TETREFINE_PRISM;
  OK(tetrefine_mesh_create(context, points, cells, &tags, &mesh));

  tetrefine_array* array = NULL;
  REFUSED(tetrefine_mesh_other_nodes(mesh, 1, &array), "under 1");
  OK(tetrefine_mesh_other_nodes(mesh, 0, &array));
  const tetrefine_view nodes = keep(array);
  for (int i = 0; i < 6; ++i) CHECK(entry(nodes, 0, i) == prism[i]);
  OK(tetrefine_mesh_refine_uniformly(mesh, 1, NULL, NULL));
  OK(tetrefine_mesh_other_nodes(mesh, 0, &array));
  CHECK(keep(array).rows == 8 && vertices_of(mesh).rows == 22);
  tetrefine_mesh_destroy(mesh);
}

static void set_order_takes_the_options_of_refinement(void) {
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_step_options options = {.struct_size = sizeof options, .max_cells = 9, .delaunay = 1};
  REFUSED(tetrefine_mesh_set_order(mesh, 2, &options, NULL), "`options.delaunay` is not for");
  options.delaunay = 0;
  OK(tetrefine_mesh_set_order(mesh, 2, &options, NULL));
  CHECK(vertices_of(mesh).rows == 27);
  tetrefine_mesh_destroy(mesh);
}

void test_models(void) {
  periodic_sides_go_on_matching();
  a_rotation_comes_back();
  frozen_cells_are_held();
  a_prism_is_divided_with_its_tetrahedron();
  set_order_takes_the_options_of_refinement();
}
