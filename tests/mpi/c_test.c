/* Each rank gives one cell of a fan, and the C calls are made on the whole. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tetrefine/tetrefine_mpi.h"

#define EXPECT(condition) expect((condition), #condition)
#define OK(call) EXPECT((call) == TETREFINE_OK)

static void expect(int holds, const char* text) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n%s\n", text, tetrefine_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static int64_t rows_of(tetrefine_array* array) {
  const int64_t rows = tetrefine_array_view(array).rows;
  tetrefine_array_destroy(array);
  return rows;
}

static int is_refused(tetrefine_status status, const char* words) {
  return status == TETREFINE_INVALID_INPUT && strstr(tetrefine_last_error(), words) != NULL;
}

/* Only a rank that `errs` gives something wrong. */
static void expect_all_to_fail(int errs, const tetrefine_context* context,
                               const tetrefine_mesh* part, tetrefine_view ids) {
  const tetrefine_view none = {0};
  tetrefine_view bad_ids = ids, bad_none = none;
  if (errs) bad_ids.rows = bad_none.rows = -1;
  tetrefine_context* other = NULL;
  tetrefine_mesh* mesh = NULL;
  tetrefine_step* step = NULL;
  tetrefine_array* array = NULL;
  EXPECT(is_refused(tetrefine_mpi_context_create(MPI_COMM_WORLD, errs ? 7 : TETREFINE_CPU, &other),
                    "backend"));
  EXPECT(
      is_refused(tetrefine_mpi_mesh_create(MPI_COMM_WORLD, errs ? NULL : context, part, ids, &mesh),
                 "context"));
  EXPECT(is_refused(tetrefine_mpi_mesh_create(MPI_COMM_WORLD, context, part, bad_ids, &mesh),
                    "vertex_ids"));
  EXPECT(other == NULL && mesh == NULL);
  OK(tetrefine_mpi_mesh_create(MPI_COMM_WORLD, context, part, ids, &mesh));

  const tetrefine_step_options options = {.struct_size = sizeof options, .max_cells = -errs};
  EXPECT(is_refused(tetrefine_mesh_refine_uniformly(mesh, 1, &options, NULL), "max_cells"));
  EXPECT(is_refused(tetrefine_mesh_refine_uniformly(mesh, 1 + errs, NULL, NULL), "levels = 2"));
  EXPECT(is_refused(tetrefine_mesh_mark_where(mesh, errs ? NULL : "x > 0", &array), "condition"));
  EXPECT(is_refused(tetrefine_mesh_mark_where(mesh, "x > 0", errs ? NULL : &array), "is null"));
  EXPECT(is_refused(tetrefine_mpi_rebalance(mesh, bad_none, NULL), "weights"));
  OK(tetrefine_mesh_refine_uniformly(mesh, 1, NULL, &step));
  EXPECT(is_refused(tetrefine_step_transfer(step, TETREFINE_VERTICES, bad_ids, &array), "values"));
  EXPECT(array == NULL);
  OK(tetrefine_mesh_validate(mesh));
  tetrefine_step_destroy(step);
  tetrefine_mesh_destroy(mesh);
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double vertices[] = {0, 0, 0, 0, 0, 1, cos(rank), sin(rank), 0, cos(rank + 1), sin(rank + 1), 0};
  int32_t cell[] = {0, 1, 2, 3};
  int64_t ids[] = {0, 1, 2 + rank, 3 + rank};
  const tetrefine_view none = {0};

  tetrefine_context* context = NULL;
  tetrefine_mesh *own = NULL, *mesh = NULL, *whole = NULL;
  OK(tetrefine_mpi_context_create(MPI_COMM_WORLD, TETREFINE_CPU, &context));
  OK(tetrefine_mesh_create(
      context, tetrefine_row_major(vertices, TETREFINE_FLOAT64, 4, 3, TETREFINE_HOST),
      tetrefine_row_major(cell, TETREFINE_INT32, 1, 4, TETREFINE_HOST), NULL, &own));
  const tetrefine_view own_ids = tetrefine_row_major(ids, TETREFINE_INT64, 4, 1, TETREFINE_HOST);
  if (size > 1) expect_all_to_fail(rank == 1, context, own, own_ids);
  OK(tetrefine_mpi_mesh_create(MPI_COMM_WORLD, context, own, own_ids, &mesh));
  EXPECT(tetrefine_mpi_rebalance(own, none, NULL) == TETREFINE_INVALID_INPUT);
  OK(tetrefine_mesh_refine_uniformly(mesh, 1, NULL, NULL));

  int64_t vertex_count = 0, cell_count = 0, first = 0, owned = 0;
  tetrefine_array *a = NULL, *b = NULL;
  OK(tetrefine_mpi_counts(mesh, &vertex_count, &cell_count));
  EXPECT(cell_count == 8 * size && vertex_count == 6 + 4 * size);
  OK(tetrefine_mpi_numbering(mesh, &a, &first, &owned));
  EXPECT(rows_of(a) == 10 && owned == (rank == 0 ? 10 : 4) &&
         first == (rank == 0 ? 0 : 6 + 4 * rank));
  OK(tetrefine_mpi_vertices(mesh, &a, &b));
  EXPECT(rows_of(a) == 10 && rows_of(b) == 10);
  OK(tetrefine_mpi_shared_vertices(mesh, &a, &b, NULL));
  EXPECT(rows_of(a) == size - 1 && rows_of(b) == size);
  OK(tetrefine_mpi_ghosts(mesh, NULL, NULL, &a, NULL, NULL, NULL, NULL));
  EXPECT((rows_of(a) > 0) == (size > 1));

  int32_t to_first[8] = {0};
  OK(tetrefine_mpi_migrate(
      mesh, tetrefine_row_major(to_first, TETREFINE_INT32, 8, 1, TETREFINE_HOST), NULL));
  OK(tetrefine_mpi_vertices(mesh, &a, NULL));
  EXPECT(rows_of(a) == (rank == 0 ? vertex_count : 0));
  OK(tetrefine_mpi_rebalance(mesh, none, NULL));
  OK(tetrefine_mpi_gather(mesh, 0, &whole));
  EXPECT((whole != NULL) == (rank == 0));

  tetrefine_mesh_destroy(whole);
  tetrefine_mesh_destroy(mesh);
  tetrefine_mesh_destroy(own);
  tetrefine_context_destroy(context);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
