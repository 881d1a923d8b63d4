#include <stddef.h>

#include "support.h"

static const tetrefine_size_target fifth = {.struct_size = sizeof fifth, .size = "0.2"};

/// The figures of adapting the cube. The target and the options need no `struct_size`.
static tetrefine_step_figures adapt_cube(tetrefine_adapt_target target,
                                         tetrefine_step_options options) {
  target.struct_size = sizeof target;
  options.struct_size = sizeof options;
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_step* step;
  tetrefine_step_figures figures = {.struct_size = sizeof figures};
  OK(tetrefine_mesh_adapt(mesh, &target, &options, &step));
  OK(tetrefine_step_statistics(step, &figures));
  tetrefine_step_destroy(step);
  tetrefine_mesh_destroy(mesh);
  return figures;
}

static int64_t edges_in(tetrefine_step_figures figures) {
  int64_t edges = 0;
  for (int bin = 0; bin < 8; ++bin) edges += figures.length_histogram[bin];
  return edges;
}

static int64_t edges_for(tetrefine_adapt_target target) {
  return edges_in(adapt_cube(target, (tetrefine_step_options){0}));
}

static void fits_a_metric_and_carries_values(void) {
  const double tensor[6] = {100, 9, 9, 6, 0, 0};
  tetrefine_adapt_target target = {.struct_size = sizeof target,
                                   .vertex_metrics = reals(tensor, 8, 6)};
  target.vertex_metrics.row_stride = 0;
  const tetrefine_step_options options = {.struct_size = sizeof options, .record_metric = 1};
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_step* step;
  tetrefine_array *carried, *metrics, *qualities;
  tetrefine_step_figures figures = {.struct_size = sizeof figures};
  OK(tetrefine_mesh_adapt(mesh, &target, &options, &step));
  OK(tetrefine_mesh_validate(mesh));
  OK(tetrefine_step_transfer(step, TETREFINE_VERTICES, linear_on_cube(), &carried));
  CHECK(is_linear(keep(carried), vertices_of(mesh)));

  OK(tetrefine_step_statistics(step, &figures));
  CHECK(figures.sweeps > 0 && figures.unit_edges > 0.7 && !figures.reached_max_cells);
  CHECK(figures.min_length > 0 && figures.min_length < 1 && figures.max_length > 1);
  CHECK(figures.min_quality > 0 && figures.min_quality < figures.mean_quality);
  NEAR(figures.unit_edges,
       (double)(figures.length_histogram[3] + figures.length_histogram[4]) / edges_in(figures));

  OK(tetrefine_step_metric(step, &metrics, &qualities));
  const tetrefine_view metric = keep(metrics), quality = keep(qualities);
  CHECK(metric.rows == vertices_of(mesh).rows && metric.columns == 6);
  for (int k = 0; k < 6; ++k) CHECK(fabs(entry(metric, 0, k) - tensor[k]) < 1e-3);
  NEAR(total(quality) / cells_of(mesh).rows, figures.mean_quality);
  tetrefine_step_destroy(step);
  tetrefine_mesh_destroy(mesh);
}

static void keeps_to_bounds_pins_and_a_budget(void) {
  const tetrefine_size_target steep = {.struct_size = sizeof steep, .size = "0.15 + 3 * x"};
  const int64_t edges = edges_for((tetrefine_adapt_target){.size = &fifth});
  CHECK(edges_for((tetrefine_adapt_target){.size = &fifth, .min_size = 0.5}) < edges / 2);
  CHECK(edges_for((tetrefine_adapt_target){.metric = "1;1;1;0;0;0", .max_size = 0.2}) > edges / 2);
  CHECK(edges_for((tetrefine_adapt_target){.size = &steep, .gradation = 1.1}) >
        edges_for((tetrefine_adapt_target){.size = &steep}));

  const int32_t region = 0;
  const tetrefine_pins pins = {.struct_size = sizeof pins, .regions = &region, .region_count = 1};
  const tetrefine_adapt_target target = {.size = &fifth};
  CHECK(edges_in(adapt_cube(target, (tetrefine_step_options){.pins = &pins})) == 19);
  CHECK(adapt_cube(target, (tetrefine_step_options){.max_cells = 200}).reached_max_cells);
}

static void adapts_to_the_error_of_values(void) {
  tetrefine_mesh* mesh = make_cube(context);
  OK(tetrefine_mesh_refine_uniformly(mesh, 2, NULL, NULL));
  double points[125][3], values[125];
  OK(tetrefine_copy(context, vertices_of(mesh), reals(points[0], 125, 3)));
  for (int i = 0; i < 125; ++i)
    values[i] = 10 * pow(points[i][0], 2) + pow(points[i][1], 2) + pow(points[i][2], 2);
  tetrefine_error_metric_options options = {.struct_size = sizeof options, .isotropic = 1};
  tetrefine_array *round, *stretched;
  OK(tetrefine_mesh_error_metric(mesh, reals(values, 125, 1), &options, &round));
  const tetrefine_view sizes = keep(round);
  NEAR(entry(sizes, 0, 0) / entry(sizes, 0, 1), 1);

  options = (tetrefine_error_metric_options){.struct_size = sizeof options, .vertices = 400};
  OK(tetrefine_mesh_error_metric(mesh, reals(values, 125, 1), &options, &stretched));
  const tetrefine_adapt_target target = {.struct_size = sizeof target,
                                         .vertex_metrics = keep(stretched)};
  CHECK(entry(target.vertex_metrics, 0, 0) > 3 * entry(target.vertex_metrics, 0, 1));
  OK(tetrefine_mesh_adapt(mesh, &target, NULL, NULL));
  CHECK(vertices_of(mesh).rows > 250 && vertices_of(mesh).rows < 600);
  tetrefine_mesh_destroy(mesh);
}

static void needs_neither_a_target_nor_the_newest_structs(void) {
  const tetrefine_step_options options = {
      .struct_size = offsetof(tetrefine_step_options, record_metric), .record_metric = 1};
  tetrefine_step_figures figures = {.struct_size = offsetof(tetrefine_step_figures, sweeps),
                                    .sweeps = -1};
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_step* step;
  tetrefine_array* metrics;
  OK(tetrefine_mesh_adapt(mesh, NULL, &options, &step));
  OK(tetrefine_step_statistics(step, &figures));
  OK(tetrefine_step_metric(step, &metrics, NULL));
  CHECK(figures.sweeps == -1 && keep(metrics).rows == 0);
  tetrefine_step_destroy(step);
  tetrefine_mesh_destroy(mesh);
}

static void refuses_bad_targets_and_options(void) {
  const tetrefine_size_target unsized = {.size = "1"};
  tetrefine_mesh* mesh = make_cube(context);
  tetrefine_array* metrics;
  tetrefine_adapt_target target = {.struct_size = sizeof target, .metric = "1;1;1;2;0;0"};
  REFUSED(tetrefine_mesh_adapt(mesh, &target, NULL, NULL), "not positive definite");
  target.size = &unsized;
  REFUSED(tetrefine_mesh_adapt(mesh, &target, NULL, NULL), "`target.size.struct_size` is 0");
  REFUSED(tetrefine_mesh_error_metric(mesh, reals(cube_vertices[0], 7, 3), NULL, &metrics), "7");

  tetrefine_step_options options = {.struct_size = sizeof options, .record_metric = 1};
  REFUSED(tetrefine_mesh_improve(mesh, NULL, &options, NULL), "record_metric` is not for");
  options.has_quality = 1;
  REFUSED(tetrefine_mesh_adapt(mesh, NULL, &options, NULL), ".quality` is not for");
  CHECK(cells_of(mesh).rows == 6);
  tetrefine_mesh_destroy(mesh);
}

void test_adapt(void) {
  fits_a_metric_and_carries_values();
  keeps_to_bounds_pins_and_a_budget();
  adapts_to_the_error_of_values();
  needs_neither_a_target_nor_the_newest_structs();
  refuses_bad_targets_and_options();
}
