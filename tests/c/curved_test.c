#include <stddef.h>

#include "support.h"

#define OPTIONS(...) (&(tetrefine_step_options){sizeof(tetrefine_step_options), __VA_ARGS__})

/// The octahedron in the unit sphere. Its faces are group 7, and entity 3.
static tetrefine_mesh* make_octahedron(void) {
  const double vertices[7][3] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0},
                                 {0, 0, 1}, {0, 0, -1}, {0, 0, 0}};
  int32_t cells[8][4], groups[8], entities[8];
  for (int i = 0; i < 8; ++i) {
    for (int axis = 0; axis < 3; ++axis) cells[i][axis] = 2 * axis + (i >> axis & 1);
    cells[i][3] = 6;
    groups[i] = 7;
    entities[i] = 3;
  }
  tetrefine_mesh_tags tags = {.struct_size = sizeof tags,
                              .triangles = integers(cells[0], 8, 3),
                              .triangle_regions = integers(groups, 8, 1),
                              .triangle_entities = integers(entities, 8, 1)};
  tags.triangles.row_stride = 4;
  tetrefine_mesh* mesh;
  OK(tetrefine_mesh_create(context, reals(vertices[0], 7, 3), integers(cells[0], 8, 4), &tags,
                           &mesh));
  return mesh;
}

static int count_on_sphere(const tetrefine_mesh* mesh) {
  const tetrefine_view at = vertices_of(mesh);
  int count = 0;
  for (int64_t i = 0; i < at.rows; ++i) {
    count += fabs(hypot(hypot(entry(at, i, 0), entry(at, i, 1)), entry(at, i, 2)) - 1) < 1e-9;
  }
  return count;
}

/// Returns what `status` points to.
static int32_t onto_sphere(int64_t count, double* points, const int32_t* groups,
                           const int32_t* entities, void* status) {
  for (int64_t i = 0; i < count; ++i, points += 3) {
    CHECK(groups[i] == 7 && entities[i] == 3);
    const double radius = hypot(hypot(points[0], points[1]), points[2]);
    for (int axis = 0; axis < 3; ++axis) points[axis] /= radius;
  }
  return *(int32_t*)status;
}

static void keeps_the_function_for_later_steps(void) {
  int32_t status = 0;
  tetrefine_mesh* mesh = make_octahedron();
  OK(tetrefine_mesh_curve(mesh,
                          OPTIONS(.project = onto_sphere, .project_data = &status,
                                  .feature_angle = 80, .has_feature_angle = 1),
                          NULL));
  OK(tetrefine_mesh_refine_uniformly(mesh, 1, NULL, NULL));
  CHECK(count_on_sphere(mesh) == 18);
  status = 42;
  FAILS(tetrefine_mesh_refine_uniformly(mesh, 1, NULL, NULL), TETREFINE_OTHER_ERROR, "42");
  OK(tetrefine_mesh_validate(mesh));
  tetrefine_mesh_destroy(mesh);
}

static void follows_an_expression(void) {
  const tetrefine_implicit_surface sphere = {"7", "x^2 + y^2 + z^2 - 1"};
  tetrefine_mesh* mesh = make_octahedron();
  tetrefine_surface_figures fit = {.struct_size = sizeof fit};
  tetrefine_array* stranded;
  OK(tetrefine_mesh_surface_fit(mesh, &fit, NULL));
  CHECK(!fit.is_curved);
  OK(tetrefine_mesh_curve(
      mesh, OPTIONS(.not_curved = 1, .tolerance = 0.5, .surfaces = &sphere, .surface_count = 1),
      NULL));
  OK(tetrefine_mesh_refine_uniformly(mesh, 1, NULL, NULL));
  CHECK(count_on_sphere(mesh) == 18);
  OK(tetrefine_mesh_surface_fit(mesh, &fit, &stranded));
  CHECK(fit.is_curved && fit.patches > 0 && fit.tolerance == 0.5 && keep(stranded).rows == 0);
  CHECK(fit.largest_gap > 0.01 && fit.largest_gap < 0.2);
  tetrefine_mesh_destroy(mesh);
}

static void cuts_into_regions(void) {
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_array *regions, *volumes, *marks;
  OK(tetrefine_mesh_cut(mesh, "x - 0.4", OPTIONS(.name = "wall"), NULL));
  OK(tetrefine_mesh_mark_where(mesh, "in(wall_inside) != (x < 0.4)", &marks));
  CHECK(total(keep(marks)) == 0);
  OK(tetrefine_mesh_region_volumes(mesh, &regions, &volumes));
  const tetrefine_view sums = keep(volumes);
  CHECK(keep(regions).rows == 2);
  NEAR(entry(sums, 0, 0), 0.4);
  NEAR(entry(sums, 1, 0), 0.6);
  tetrefine_mesh_destroy(mesh);
}

static void takes_back_ten_nodes_a_cell(void) {
  tetrefine_mesh *mesh = make_cube(context), *twin;
  tetrefine_array* array;
  int32_t order;
  OK(tetrefine_mesh_set_order(mesh, 2, NULL, NULL));
  OK(tetrefine_mesh_cell_nodes(mesh, &array));
  const tetrefine_view nodes = keep(array), at = vertices_of(mesh);
  CHECK(nodes.rows == 6 && nodes.columns == 10 && at.rows == 27);
  for (int axis = 0; axis < 3; ++axis) {
    NEAR(2 * entry(at, entry(nodes, 0, 9), axis),
         entry(at, entry(nodes, 0, 2), axis) + entry(at, entry(nodes, 0, 3), axis));
  }
  OK(tetrefine_mesh_create(context, at, nodes, NULL, &twin));
  OK(tetrefine_mesh_order(twin, &order));
  OK(tetrefine_mesh_set_order(twin, 1, NULL, NULL));
  CHECK(order == 2 && vertices_of(twin).rows == 8);
  tetrefine_mesh_destroy(twin);
  tetrefine_mesh_destroy(mesh);
}

static void refuses_wrong_options(void) {
  const tetrefine_implicit_surface blank = {"7", NULL};
  tetrefine_mesh* mesh = make_octahedron();
  REFUSED(tetrefine_mesh_curve(mesh, OPTIONS(.feature_angle = 30), NULL), "has_feature_angle");
  REFUSED(tetrefine_mesh_curve(mesh, OPTIONS(.surfaces = &blank), NULL), "surface_count");
  REFUSED(tetrefine_mesh_curve(mesh, OPTIONS(.surfaces = &blank, .surface_count = 1), NULL),
          "`options.surfaces[0].expression` is null");
  REFUSED(tetrefine_mesh_adapt(mesh, NULL, OPTIONS(.project = onto_sphere), NULL),
          "`options.project` is not for this step");
  REFUSED(tetrefine_mesh_cut(mesh, NULL, NULL, NULL), "`expression` is null");
  tetrefine_mesh_destroy(mesh);
}

void test_curved(void) {
  keeps_the_function_for_later_steps();
  follows_an_expression();
  cuts_into_regions();
  takes_back_ten_nodes_a_cell();
  refuses_wrong_options();
}
