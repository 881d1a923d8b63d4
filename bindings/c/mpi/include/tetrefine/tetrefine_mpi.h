/* Meshes that are spread over MPI ranks; see docs/mpi.md. Link tetrefine_c_mpi in place of
 * tetrefine_c. The calls of tetrefine.h take such a mesh too.
 *
 * All ranks make a call together, unless it says otherwise. Any result may be declined with NULL.
 * What is refused on one rank fails on all, but for a null mesh, step or communicator: a rank that
 * gives one has no way to the others.
 */

#ifndef TETREFINE_MPI_H
#define TETREFINE_MPI_H

#include <mpi.h>

#include "tetrefine/tetrefine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With this rank's share of its host's GPUs, cores and memory. */
tetrefine_status tetrefine_mpi_context_create(MPI_Comm communicator, tetrefine_backend backend,
                                              tetrefine_context** context);

/* Copies `part`, which is NULL on a rank with no cells. Vertices of one id are one vertex. */
tetrefine_status tetrefine_mpi_mesh_create(MPI_Comm communicator, const tetrefine_context* context,
                                           const tetrefine_mesh* part, tetrefine_view vertex_ids,
                                           tetrefine_mesh** mesh);

/* Of the whole. */
tetrefine_status tetrefine_mpi_counts(const tetrefine_mesh* mesh, int64_t* vertices,
                                      int64_t* cells);

/* A rank may call these two alone. Their arrays, and those of the next two, are on the host. */
tetrefine_status tetrefine_mpi_vertices(const tetrefine_mesh* mesh, tetrefine_array** ids,
                                        tetrefine_array** owners);
/* Those shared with `ranks[k]` run from `offsets[k]` up to `offsets[k + 1]`, in an order that both
 * ranks have. */
tetrefine_status tetrefine_mpi_shared_vertices(const tetrefine_mesh* mesh, tetrefine_array** ranks,
                                               tetrefine_array** offsets,
                                               tetrefine_array** vertices);

/* Numbers from 0 for all vertices. Those that a rank owns are consecutive. */
tetrefine_status tetrefine_mpi_numbering(const tetrefine_mesh* mesh, tetrefine_array** numbers,
                                         int64_t* first_owned, int64_t* owned);

/* The cells of other ranks that touch this one's, and their vertices that this one lacks, which
 * count on from its own. The transfer of `step` takes own values to the ghosts. */
tetrefine_status tetrefine_mpi_ghosts(const tetrefine_mesh* mesh, tetrefine_array** vertices,
                                      tetrefine_array** vertex_ids, tetrefine_array** cells,
                                      tetrefine_array** cell_regions, tetrefine_array** cell_ranks,
                                      tetrefine_array** cell_positions, tetrefine_step** step);

/* One rank a cell. */
tetrefine_status tetrefine_mpi_migrate(tetrefine_mesh* mesh, tetrefine_view destinations,
                                       tetrefine_step** step);
/* One weight a cell, or an empty view for equal ones. */
tetrefine_status tetrefine_mpi_rebalance(tetrefine_mesh* mesh, tetrefine_view weights,
                                         tetrefine_step** step);

/* An ordinary mesh on `root`, and NULL on the other ranks. */
tetrefine_status tetrefine_mpi_gather(const tetrefine_mesh* mesh, int32_t root,
                                      tetrefine_mesh** whole);

#ifdef __cplusplus
}
#endif

#endif
