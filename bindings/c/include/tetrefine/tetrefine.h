#ifndef TETREFINE_TETREFINE_H
#define TETREFINE_TETREFINE_H

// The engine, for C99 and Fortran. The C++ headers give each operation's contract in full.
//
// - A call that fails returns a status other than TETREFINE_OK, and sets the handles that it was to
//   make to null. Destroying a null handle does nothing, and handles may be destroyed in any order.
// - A struct that begins with `struct_size` may grow. Set that to its `sizeof`, and zero the
//   members that are to keep their defaults. A null pointer to options gives all the defaults.

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming)
#ifdef __cplusplus
extern "C" {
#endif

typedef struct tetrefine_context tetrefine_context;
typedef struct tetrefine_mesh tetrefine_mesh;
/// A matrix of results, which is the caller's to destroy. It lives in the context's memory.
typedef struct tetrefine_array tetrefine_array;
/// What a step did. It holds whatever becomes of the mesh.
typedef struct tetrefine_step tetrefine_step;
/// Where some points lie in a mesh.
typedef struct tetrefine_locations tetrefine_locations;

/// The library's version, such as "1.2.3".
const char* tetrefine_version(void);

// --- Errors ---

typedef int32_t tetrefine_status;
enum {
  TETREFINE_OK = 0,
  TETREFINE_INVALID_INPUT = 1,
  TETREFINE_INVALID_EXPRESSION = 2,
  /// Cells are flat or folded, or more than two share a face.
  TETREFINE_INVALID_MESH = 3,
  /// The job does not fit in memory or in the index range.
  TETREFINE_TOO_LARGE = 4,
  /// The back end is missing or has failed.
  TETREFINE_BACKEND_ERROR = 5,
  TETREFINE_OTHER_ERROR = 6
};

/// The message of this thread's last failure, or "". It holds until the thread's next failure.
const char* tetrefine_last_error(void);
/// The same for the offending cells, on the host. Only TETREFINE_INVALID_MESH has any.
const uint32_t* tetrefine_last_error_cells(int64_t* count);

// --- Views and arrays ---

/// Stands for a vertex, cell or face that is not there. A copy into a signed type makes it -1.
#define TETREFINE_NO_INDEX UINT32_MAX

typedef int32_t tetrefine_scalar;
enum {
  TETREFINE_UINT8 = 1,
  TETREFINE_INT32 = 2,
  TETREFINE_UINT32 = 3,
  TETREFINE_INT64 = 4,
  TETREFINE_UINT64 = 5,
  TETREFINE_FLOAT32 = 6,
  TETREFINE_FLOAT64 = 7
};

typedef int32_t tetrefine_memory;
enum { TETREFINE_HOST = 0, TETREFINE_DEVICE = 1 };

/// A borrowed matrix, with one row for each vertex, cell or point. Entry (i, j) is
/// `i * row_stride + j * column_stride` entries from `data`. A view of all zeros means "none".
typedef struct tetrefine_view {
  void* data;
  tetrefine_scalar scalar;
  tetrefine_memory memory;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
} tetrefine_view;

/// Rows with no gaps: `a[rows][columns]` in C, and `a(columns, rows)` in Fortran.
tetrefine_view tetrefine_row_major(const void* data, tetrefine_scalar scalar, int64_t rows,
                                   int64_t columns, tetrefine_memory memory);
/// Columns with no gaps: `a(rows, columns)` in Fortran.
tetrefine_view tetrefine_column_major(const void* data, tetrefine_scalar scalar, int64_t rows,
                                      int64_t columns, tetrefine_memory memory);

/// Rows with no gaps, which hold as long as the array. Null gives a view that every call refuses.
tetrefine_view tetrefine_array_view(const tetrefine_array* array);
void tetrefine_array_destroy(tetrefine_array* array);

// --- Contexts ---

typedef int32_t tetrefine_backend;
enum { TETREFINE_CPU = 0, TETREFINE_CUDA = 1 };

typedef struct tetrefine_context_options {
  size_t struct_size;
  tetrefine_backend backend;
  /// The CPU back end's threads; by default, one a core.
  int32_t threads;
  /// The most bytes to hold at once.
  size_t memory_limit;
  /// The GPU's number, if `has_gpu`; by default, the calling thread's current one.
  int32_t gpu;
  int32_t has_gpu;
  /// The `cudaStream_t` for all GPU work, which must outlive every handle. By default the context
  /// makes one. `cudaStreamLegacy` names the default stream.
  void* stream;
  /// The caller's source of the back end's memory: both functions or neither. `allocate` returns
  /// memory aligned to 64 bytes, or null. Work queued on `stream` may still use what is given back.
  void* (*allocate)(size_t bytes, void* stream, void* user_data);
  void (*deallocate)(void* data, size_t bytes, void* stream, void* user_data);
  void* user_data;
} tetrefine_context_options;

/// In bytes.
typedef struct tetrefine_memory_use {
  size_t struct_size;
  /// What the context's meshes and results take now.
  size_t held;
  /// The same with what its pool keeps for reuse, now and at the most so far.
  size_t reserved;
  size_t peak;
  /// All that has been copied between the host's arrays and the context's memory.
  size_t uploaded;
  size_t downloaded;
} tetrefine_memory_use;

/// Fails with TETREFINE_BACKEND_ERROR, and the reason, if the back end cannot run here.
tetrefine_status tetrefine_context_create(const tetrefine_context_options* options,
                                          tetrefine_context** context);
void tetrefine_context_destroy(tetrefine_context* context);

/// The GPU's number and the stream, either of which may be null. The CPU back end has -1 and null.
tetrefine_status tetrefine_context_gpu(const tetrefine_context* context, int32_t* gpu,
                                       void** stream);
/// Makes the context's later work, frees included, wait for what `stream` has queued by now.
tetrefine_status tetrefine_context_wait_for(const tetrefine_context* context, void* stream);
tetrefine_status tetrefine_context_memory_use(const tetrefine_context* context,
                                              tetrefine_memory_use* use);

/// Copies between matrices of one shape, whatever their memory, layout and type.
tetrefine_status tetrefine_copy(const tetrefine_context* context, tetrefine_view from,
                                tetrefine_view to);
/// The same into the context's memory.
tetrefine_status tetrefine_array_create(const tetrefine_context* context, tetrefine_view from,
                                        tetrefine_scalar scalar, tetrefine_array** array);
/// Zeros in the context's memory, for the caller's kernels to fill.
tetrefine_status tetrefine_array_zeros(const tetrefine_context* context, tetrefine_scalar scalar,
                                       int64_t rows, int64_t columns, tetrefine_array** array);

/// Groups the rows of `values` by their integer `keys`. Each result has one row for each key that
/// occurs, ascending, and may be null: two of 64-bit integers, and four of doubles.
tetrefine_status tetrefine_statistics_by_key(const tetrefine_context* context, tetrefine_view keys,
                                             tetrefine_view values, tetrefine_array** distinct_keys,
                                             tetrefine_array** counts, tetrefine_array** sum,
                                             tetrefine_array** mean, tetrefine_array** min,
                                             tetrefine_array** max);

// --- Meshes ---

/// What the rows of some values belong to.
typedef int32_t tetrefine_domain;
enum { TETREFINE_VERTICES = 0, TETREFINE_CELLS = 1 };

/// What a field's values mean, which decides how they follow a step.
typedef int32_t tetrefine_field_kind;
enum {
  /// Reals are interpolated or mixed, and integers are inherited.
  TETREFINE_FIELD_PLAIN = 0,
  /// The mesh chooses the kind from the name and the values, as for a field of a file.
  TETREFINE_FIELD_INFERRED = 1,
  /// Plain, even if it has few distinct values.
  TETREFINE_FIELD_BLENDED = 2,
  /// On cells: no step moves or blurs the borders between its values.
  TETREFINE_FIELD_MATERIAL = 3,
  /// Integers on vertices: a new vertex off the surfaces takes no value that only they have.
  TETREFINE_FIELD_BOUNDARY_LABEL = 4,
  /// One integer an item. Old items keep theirs, and new ones get higher ones.
  TETREFINE_FIELD_IDS = 5,
  /// Reals such as forces and masses, whose sum stays.
  TETREFINE_FIELD_EXTENSIVE = 6,
  /// It describes the mesh as it was given, and holds only until that changes.
  TETREFINE_FIELD_DIAGNOSTIC = 7,
  /// Plain, on cells: it was found to have too many distinct values for materials.
  TETREFINE_FIELD_VARYING = 8
};

typedef int32_t tetrefine_shape;
enum {
  TETREFINE_LINE = 0,
  TETREFINE_TRIANGLE = 1,
  TETREFINE_QUADRANGLE = 2,
  TETREFINE_TETRAHEDRON = 3,
  TETREFINE_PYRAMID = 4,
  TETREFINE_PRISM = 5,
  TETREFINE_HEXAHEDRON = 6
};

/// Cells of one kind that steps carry along: those of other shapes, and simplices of the other
/// order than the mesh's. The faces and edges of tetrahedra against them are frozen.
typedef struct tetrefine_other_cells {
  tetrefine_shape shape;
  /// One row a cell, in VTK's order.
  tetrefine_view nodes;
} tetrefine_other_cells;

/// A 32-bit number for each cell, and the faces and edges that are to keep their shape and one too.
typedef struct tetrefine_mesh_tags {
  size_t struct_size;
  tetrefine_view cell_regions;
  tetrefine_view triangles;
  tetrefine_view triangle_regions;
  tetrefine_view lines;
  tetrefine_view line_regions;
  /// For each triangle, the number of the CAD face that it lies on, which `project` is told.
  tetrefine_view triangle_entities;
  /// Blocks of other cells. They are copied.
  const tetrefine_other_cells* others;
  int64_t other_count;
} tetrefine_mesh_tags;

typedef struct tetrefine_mesh_figures {
  size_t struct_size;
  double volume;
  double boundary_area;
  double min_cell_volume;
  double max_cell_volume;
  /// The mean ratio: 1 if regular, 0 if flat.
  double min_quality;
  double mean_quality;
  /// In degrees.
  double min_dihedral_angle;
  double max_dihedral_angle;
} tetrefine_mesh_figures;

/// Copies three coordinates a vertex and four vertices a cell, which count from 0.
/// A second-order mesh has ten a cell, six a triangle and three a line: the corners, then the nodes
/// on the edges 01, 12, 02, 03, 13 and 23.
tetrefine_status tetrefine_mesh_create(const tetrefine_context* context, tetrefine_view vertices,
                                       tetrefine_view cells, const tetrefine_mesh_tags* tags,
                                       tetrefine_mesh** mesh);
void tetrefine_mesh_destroy(tetrefine_mesh* mesh);

/// Views of the mesh's own memory, any of which may be null: doubles, and twice four `uint32_t` a
/// cell, in rows `row_stride` apart. A neighbour is the face opposite each corner, as
/// `4 * cell + corner` of the cell beyond. They are for reading, until the mesh next changes.
tetrefine_status tetrefine_mesh_views(const tetrefine_mesh* mesh, tetrefine_view* vertices,
                                      tetrefine_view* cells, tetrefine_view* neighbours);
/// The same for a field, of doubles or 64-bit integers.
tetrefine_status tetrefine_mesh_field(const tetrefine_mesh* mesh, tetrefine_domain domain,
                                      const char* name, tetrefine_view* values);
/// Adds or replaces a field, which then follows every step and can be named in expressions. It is
/// plain until it is given another kind.
tetrefine_status tetrefine_mesh_set_field(tetrefine_mesh* mesh, tetrefine_domain domain,
                                          const char* name, tetrefine_view values);
tetrefine_status tetrefine_mesh_set_field_kind(tetrefine_mesh* mesh, tetrefine_domain domain,
                                               const char* name, tetrefine_field_kind kind);
/// Never TETREFINE_FIELD_INFERRED, but what was inferred.
tetrefine_status tetrefine_mesh_field_kind(const tetrefine_mesh* mesh, tetrefine_domain domain,
                                           const char* name, tetrefine_field_kind* kind);
tetrefine_status tetrefine_mesh_remove_field(tetrefine_mesh* mesh, tetrefine_domain domain,
                                             const char* name);
/// Fails with TETREFINE_INVALID_MESH, and moves nothing, if a cell would be flat or inverted.
tetrefine_status tetrefine_mesh_move_vertices(tetrefine_mesh* mesh, tetrefine_view positions);

/// 1, or 2 if every edge has a node. The nodes are among the vertices.
tetrefine_status tetrefine_mesh_order(const tetrefine_mesh* mesh, int32_t* order);
/// Four or ten `uint32_t` a cell, as `tetrefine_mesh_create` takes them.
tetrefine_status tetrefine_mesh_cell_nodes(const tetrefine_mesh* mesh, tetrefine_array** nodes);

/// The same for `tags.others[block]`, as it is now.
tetrefine_status tetrefine_mesh_other_nodes(const tetrefine_mesh* mesh, int64_t block,
                                            tetrefine_array** nodes);

/// The sides that x -> rotation x + shift matches go on matching in every step. It fails if they do
/// not match now. `rotation` is row by row, or null. A period that the mesh has is not added again.
tetrefine_status tetrefine_mesh_add_period(tetrefine_mesh* mesh, const double shift[3],
                                           const double rotation[9]);
tetrefine_status tetrefine_mesh_period_count(const tetrefine_mesh* mesh, int64_t* count);
/// Any result may be null. A pair is two `uint32_t`: a vertex of the first side, and its image.
tetrefine_status tetrefine_mesh_period(const tetrefine_mesh* mesh, int64_t index, double shift[3],
                                       double rotation[9], tetrefine_array** pairs);
/// How many faces of the boundary coincided with another, when the mesh was made or welded.
tetrefine_status tetrefine_mesh_doubled_faces(const tetrefine_mesh* mesh, int64_t* count);
/// No step changes the cells, triangles or lines of these groups, which are names or numbers such
/// as "7". They take the place of those of an earlier call.
tetrefine_status tetrefine_mesh_freeze(tetrefine_mesh* mesh, const char* const* groups,
                                       int64_t count);

/// The vertices that stand for inserted points, as ascending `uint32_t`.
tetrefine_status tetrefine_mesh_inserted_vertices(const tetrefine_mesh* mesh,
                                                  tetrefine_array** vertices);
/// The same for a group of points, which an insertion's `group` makes.
tetrefine_status tetrefine_mesh_group_vertices(const tetrefine_mesh* mesh, const char* group,
                                               tetrefine_array** vertices);
/// Forgets which vertices were inserted, so that those in no group may move and go like any other.
tetrefine_status tetrefine_mesh_release_inserted(tetrefine_mesh* mesh);

/// One `int32_t`, and twice one double, a cell.
tetrefine_status tetrefine_mesh_cell_regions(const tetrefine_mesh* mesh, tetrefine_array** regions);
tetrefine_status tetrefine_mesh_cell_volumes(const tetrefine_mesh* mesh, tetrefine_array** volumes);
tetrefine_status tetrefine_mesh_cell_qualities(const tetrefine_mesh* mesh,
                                               tetrefine_array** qualities);
/// The regions as ascending `int32_t`, and a double for each. Either may be null. Unlike the other
/// volumes, these count the bulges of second-order cells.
tetrefine_status tetrefine_mesh_region_volumes(const tetrefine_mesh* mesh,
                                               tetrefine_array** regions,
                                               tetrefine_array** volumes);
/// The faces on the boundary, between regions or stored as triangles. Any result may be null: three
/// vertices a face, its two sides as `4 * cell + opposite corner`, and the triangle's region or 0.
tetrefine_status tetrefine_mesh_surface_faces(const tetrefine_mesh* mesh,
                                              tetrefine_array** vertices, tetrefine_array** sides,
                                              tetrefine_array** regions);
tetrefine_status tetrefine_mesh_statistics(const tetrefine_mesh* mesh,
                                           tetrefine_mesh_figures* figures);
/// Tests every cell and every link between cells again, exactly.
tetrefine_status tetrefine_mesh_validate(const tetrefine_mesh* mesh);
/// What a valid mesh may have, by design or by mistake. Any result may be null: the number of
/// pieces that are joined through faces, and four lists of ascending `uint32_t`.
tetrefine_status tetrefine_mesh_check(const tetrefine_mesh* mesh, int64_t* pieces,
                                      tetrefine_array** coincident_vertices,
                                      tetrefine_array** unused_vertices,
                                      tetrefine_array** hanging_vertices,
                                      tetrefine_array** overlapping_cells);

/// How well a mesh follows its surfaces.
typedef struct tetrefine_surface_figures {
  size_t struct_size;
  /// If none is, only `gentle_bends` is filled in.
  int64_t is_curved;
  int64_t patches;
  int64_t ridges;
  double tolerance;
  /// Measured at four points of each triangle.
  double largest_gap;
  /// The edges at which a surface bends so gently that it may be a curved one's facets.
  int64_t gentle_bends;
} tetrefine_surface_figures;

/// Either result may be null. Stranded vertices, as ascending `uint32_t`, are short of their
/// surface, since going on would crush a cell.
tetrefine_status tetrefine_mesh_surface_fit(const tetrefine_mesh* mesh,
                                            tetrefine_surface_figures* figures,
                                            tetrefine_array** stranded_vertices);

/// For each vertex and column, the sum or the mean over the vertex's cells, taken in a fixed order.
/// `cell_weights` may be none.
tetrefine_status tetrefine_mesh_sum_at_vertices(const tetrefine_mesh* mesh,
                                                tetrefine_view cell_values, tetrefine_array** sums);
tetrefine_status tetrefine_mesh_mean_at_vertices(const tetrefine_mesh* mesh,
                                                 tetrefine_view cell_values,
                                                 tetrefine_view cell_weights,
                                                 tetrefine_array** means);

typedef struct tetrefine_error_metric_options {
  size_t struct_size;
  /// About how many the adapted mesh is to have. By default, as many as now.
  double vertices;
  /// Forbids stretching.
  int64_t isotropic;
  /// As in `tetrefine_adapt_target`, but the default gradation is 2.
  double min_size;
  double max_size;
  double gradation;
} tetrefine_error_metric_options;

/// The metric in which a mesh interpolates values at the vertices best, for `vertex_metrics`: six
/// doubles a vertex. Each column counts as much as any other, whatever its unit.
tetrefine_status tetrefine_mesh_error_metric(const tetrefine_mesh* mesh, tetrefine_view values,
                                             const tetrefine_error_metric_options* options,
                                             tetrefine_array** metrics);

// --- Files, in the format of their extension (docs/files.md). These calls fail in a build without
//     the formats. ---

/// Each call ignores the members that are not for it.
typedef struct tetrefine_file_options {
  size_t struct_size;
  /// Hears one sentence for each thing that is left out or changed. It holds until this returns.
  void (*on_warning)(const char* message, void* user_data);
  void* user_data;
  /// For reading: the cell field that holds the regions, in place of those that the file gives.
  const char* region_field;
  /// For reading: drop the nodes on edges; other cells; a deck's cards but its mesh and sets.
  int32_t linear;
  int32_t tets_only;
  int32_t mesh_only;
  /// For writing: text in place of binary; a compressed .vtu file; Gmsh's format 2.2, not 4.1.
  int32_t ascii;
  int32_t compress;
  int32_t msh_version_2;
} tetrefine_file_options;

/// The mesh keeps the file's groups, names, numbers, fields, other cells and deck.
tetrefine_status tetrefine_mesh_read(const tetrefine_context* context, const char* path,
                                     const tetrefine_file_options* options, tetrefine_mesh** mesh);
/// Writes the file whole or not at all.
tetrefine_status tetrefine_mesh_write(const tetrefine_mesh* mesh, const char* path,
                                      const tetrefine_file_options* options);
/// Takes the fields of another mesh or of a result, in place of any of the same names.
tetrefine_status tetrefine_mesh_fields_from(tetrefine_mesh* mesh, const char* path,
                                            const tetrefine_file_options* options);

// --- Points in a mesh ---

/// A point within `*snap_distance` of the mesh counts as on it. Null gives insertion's default.
tetrefine_status tetrefine_mesh_locate(const tetrefine_mesh* mesh, tetrefine_view points,
                                       const double* snap_distance,
                                       tetrefine_locations** locations);
/// The same, but any point outside counts as the nearest one of the mesh.
tetrefine_status tetrefine_mesh_locate_nearest(const tetrefine_mesh* mesh, tetrefine_view points,
                                               tetrefine_locations** locations);
void tetrefine_locations_destroy(tetrefine_locations* locations);
/// Each point's cell, or TETREFINE_NO_INDEX, and its four barycentric coordinates. Either may be
/// null. They hold as long as `locations`.
tetrefine_status tetrefine_locations_views(const tetrefine_locations* locations,
                                           tetrefine_view* cells, tetrefine_view* weights);
/// The values at points that were located since the last step. Points outside get NaN, or 0.
tetrefine_status tetrefine_mesh_sample(const tetrefine_mesh* mesh,
                                       const tetrefine_locations* locations,
                                       tetrefine_domain domain, tetrefine_view values,
                                       tetrefine_array** samples);

// --- Marks: one byte a cell ---

/// The cells where an expression (docs/expressions.md) is not 0.
tetrefine_status tetrefine_mesh_mark_where(const tetrefine_mesh* mesh, const char* condition,
                                           tetrefine_array** marks);
/// The given fraction of the cells, rounded up, that have the largest values.
tetrefine_status tetrefine_mesh_mark_top(const tetrefine_mesh* mesh, tetrefine_view values,
                                         double fraction, tetrefine_array** marks);
/// The fewest cells that hold the given fraction of the sum of the values.
tetrefine_status tetrefine_mesh_mark_bulk(const tetrefine_mesh* mesh, tetrefine_view values,
                                          double fraction, tetrefine_array** marks);
/// The same two for the values of an expression.
tetrefine_status tetrefine_mesh_mark_top_by(const tetrefine_mesh* mesh, const char* expression,
                                            double fraction, tetrefine_array** marks);
tetrefine_status tetrefine_mesh_mark_bulk_by(const tetrefine_mesh* mesh, const char* expression,
                                             double fraction, tetrefine_array** marks);

// --- Steps. Each changes the mesh in place, and its `step` may be null. One that is cancelled or
//     fails leaves the valid mesh of its last finished round. ---

typedef int32_t tetrefine_nomination;
enum {
  /// The result is the same on every run, thread count and back end.
  TETREFINE_PRIORITY = 0,
  /// The result is valid, but may differ from run to run.
  TETREFINE_RACE = 1
};

/// Later versions may add members at the end.
typedef struct tetrefine_progress {
  int64_t rounds;
  int64_t cells;
  /// The points or cells that the last round began with.
  int64_t waiting;
} tetrefine_progress;

/// What coarsening, improving and adapting are to leave, besides the domain and its corners.
typedef struct tetrefine_pins {
  size_t struct_size;
  /// One mark a vertex. Those whose mark is not 0 stay.
  tetrefine_view vertices;
  /// The same where this expression is not 0.
  const char* where;
  /// The cells of these regions stay. The numbers are on the host.
  const int32_t* regions;
  int64_t region_count;
  /// All the surfaces' triangles and the stored lines stay.
  int32_t surfaces;
  /// The vertices of inserted points, and those of a Delaunay mesh, stay unless this is set.
  int32_t unpin_inserted;
} tetrefine_pins;

/// A surface that lies where an expression of x, y and z is 0.
typedef struct tetrefine_implicit_surface {
  /// The name or number of a group of triangles, or of cells, which stands for their outer faces.
  const char* group;
  const char* expression;
} tetrefine_implicit_surface;

/// Moves each of `count` points, of three coordinates, to the nearest one on its patch, or leaves
/// it. `groups` and `entities` are those of the patch's triangles, or 0. All are on the host, and
/// hold until it returns. Anything but 0 fails the call it is in, with TETREFINE_OTHER_ERROR.
typedef int32_t (*tetrefine_project)(int64_t count, double* points, const int32_t* groups,
                                     const int32_t* entities, void* project_data);

/// A step refuses a member that is set but is not for it.
typedef struct tetrefine_step_options {
  size_t struct_size;
  /// Called after each round, when the mesh may be read but not changed. Return 0 to go on, and
  /// anything else to stop there.
  int32_t (*on_round)(const tetrefine_progress* progress, void* user_data);
  void* user_data;
  tetrefine_nomination nomination;
  /// Lets real cell values be carried through a step that does more than split cells. It keeps a
  /// copy of the old cells, about 50 bytes for each.
  int32_t record_cell_weights;
  /// For refinement and `set_order`: stop before the mesh outgrows this many cells. For adapting:
  /// if the target needs more, stretch all its lengths by one factor.
  int64_t max_cells;
  /// For insertion and `tetrefine_mesh_delaunay`, if `has_snap_distance`: how near a point must be
  /// to a surface to be moved onto it, or to a vertex to be merged.
  double snap_distance;
  int32_t has_snap_distance;
  /// For insertion: replace each point's Delaunay cavity, which gives far better cells.
  int32_t delaunay;
  /// For coarsening, improving and adapting. It may be null.
  const tetrefine_pins* pins;
  /// For improving, if `has_quality`: cells under this are worked on.
  double quality;
  /// For coarsening, if `has_min_quality`: no collapse leaves a worse cell than this, unless it
  /// replaces one that was no better.
  double min_quality;
  int32_t has_quality;
  int32_t has_min_quality;
  /// For insertion: also put the points' vertices in the group of points of this name.
  const char* group;
  /// For adapting: keep what `tetrefine_step_metric` gives. Its width leaves no padding.
  int64_t record_metric;
  /// For curving, if `has_feature_angle`: triangles that meet at more degrees have a ridge between.
  double feature_angle;
  int32_t has_feature_angle;
  /// For curving: only `surfaces` are curved, and the rest keep their shape.
  int32_t not_curved;
  /// For curving: the largest gap that remeshing and sizes leave between triangle and surface.
  double tolerance;
  /// For curving. They are copied.
  const tetrefine_implicit_surface* surfaces;
  int64_t surface_count;
  /// For curving. Later calls on the mesh call it too, on their own thread. So `project_data` must
  /// hold until the mesh is destroyed, or a later `tetrefine_mesh_curve` has succeeded.
  tetrefine_project project;
  void* project_data;
  /// For cutting: that of the interface. The sides are the groups NAME_inside and NAME_outside.
  const char* name;
} tetrefine_step_options;

/// How fine the mesh is to be. All the parts that are given must hold.
typedef struct tetrefine_size_target {
  size_t struct_size;
  /// No edge may be longer than the mean of this at its ends: a number or an expression.
  const char* size;
  /// The same for one size a vertex.
  tetrefine_view vertex_sizes;
  /// The same for `size_at_points + grade * (distance to the nearest of points)`. Unlike in C++,
  /// `grade` is 0 unless it is set.
  tetrefine_view points;
  double size_at_points;
  double grade;
  double max_volume;
} tetrefine_size_target;

/// A metric is a symmetric, positive definite tensor M at each place, in which an edge e is to have
/// the length sqrt(e' M e) = 1. Six components are in the order xx, yy, zz, xy, yz, xz. Of all the
/// parts that are given, the finest counts in each direction.
typedef struct tetrefine_adapt_target {
  size_t struct_size;
  /// Here a size is the length aimed at, not a limit. It may be null.
  const tetrefine_size_target* size;
  /// A point field with 1 (a size), 6 or 9 components, or six expressions joined by `;`.
  const char* metric;
  /// The same as such a field, with one row a vertex.
  tetrefine_view vertex_metrics;
  /// Bounds on the lengths that are asked for, in any direction.
  double min_size;
  double max_size;
  /// The factor, over 1, by which they may grow from one cell to the next.
  double gradation;
} tetrefine_adapt_target;

/// Makes the Delaunay tetrahedralization of the points. The step carries values from the points.
tetrefine_status tetrefine_mesh_delaunay(const tetrefine_context* context, tetrefine_view points,
                                         const tetrefine_step_options* options,
                                         tetrefine_mesh** mesh, tetrefine_step** step);
tetrefine_status tetrefine_mesh_insert(tetrefine_mesh* mesh, tetrefine_view points,
                                       const tetrefine_step_options* options,
                                       tetrefine_step** step);
/// Splits every cell into 8, `levels` times.
tetrefine_status tetrefine_mesh_refine_uniformly(tetrefine_mesh* mesh, int32_t levels,
                                                 const tetrefine_step_options* options,
                                                 tetrefine_step** step);
/// Bisects each cell whose mark is not 0, and as few others as conformity takes.
tetrefine_status tetrefine_mesh_refine_marked(tetrefine_mesh* mesh, tetrefine_view marks,
                                              const tetrefine_step_options* options,
                                              tetrefine_step** step);
tetrefine_status tetrefine_mesh_refine_to_size(tetrefine_mesh* mesh,
                                               const tetrefine_size_target* target,
                                               const tetrefine_step_options* options,
                                               tetrefine_step** step);
/// Collapses edges that are under half as long as the target asks for.
tetrefine_status tetrefine_mesh_coarsen(tetrefine_mesh* mesh, const tetrefine_size_target* target,
                                        const tetrefine_step_options* options,
                                        tetrefine_step** step);
/// Raises the quality of the worst cells, by flips and by moving vertices. It makes nothing that
/// refining to `target` would split. That may be null.
tetrefine_status tetrefine_mesh_improve(tetrefine_mesh* mesh, const tetrefine_size_target* target,
                                        const tetrefine_step_options* options,
                                        tetrefine_step** step);
/// Splits, collapses, flips and moves until the edges have about the length that `target` asks for.
/// If that is null, or has no size or metric, the mesh keeps its own local size.
tetrefine_status tetrefine_mesh_adapt(tetrefine_mesh* mesh, const tetrefine_adapt_target* target,
                                      const tetrefine_step_options* options, tetrefine_step** step);
/// From now on the surfaces are samples of smooth ones, and every step puts new vertices on those.
tetrefine_status tetrefine_mesh_curve(tetrefine_mesh* mesh, const tetrefine_step_options* options,
                                      tetrefine_step** step);
/// Makes the place where an expression is 0 an interface. It is negative on the inside.
tetrefine_status tetrefine_mesh_cut(tetrefine_mesh* mesh, const char* expression,
                                    const tetrefine_step_options* options, tetrefine_step** step);
/// 2 gives each edge a node, which is on the surface where that is curved, and 1 drops the nodes.
tetrefine_status tetrefine_mesh_set_order(tetrefine_mesh* mesh, int32_t order,
                                          const tetrefine_step_options* options,
                                          tetrefine_step** step);
/// Merges coincident vertices, and joins the cells that then share a face.
tetrefine_status tetrefine_mesh_weld(tetrefine_mesh* mesh, tetrefine_step** step);
/// Orders the vertices and the cells along a Hilbert curve, so that neighbours are near in memory.
tetrefine_status tetrefine_mesh_renumber(tetrefine_mesh* mesh, tetrefine_step** step);
/// After a step has failed, one that carries values through the rounds it finished. Call it once.
tetrefine_status tetrefine_mesh_recover_transfer(tetrefine_mesh* mesh, tetrefine_step** step);

// --- What a step did ---

/// What became of a point.
enum {
  TETREFINE_POINT_INTERIOR = 0,
  TETREFINE_POINT_FACE = 1,
  TETREFINE_POINT_EDGE = 2,
  TETREFINE_POINT_MERGED = 3,
  TETREFINE_POINT_OUTSIDE = 4,
  TETREFINE_POINT_FAILED = 5
};

typedef struct tetrefine_step_figures {
  size_t struct_size;
  int64_t rounds;
  /// Whether `on_round` or `max_cells` cut the step short.
  int32_t cancelled;
  int32_t reached_max_cells;
  /// The points of each status, with room for more.
  int64_t point_counts[16];
  /// The rest are 0 unless the step adapted. Lengths and qualities are in its metric.
  int64_t sweeps;
  /// The share of the edges whose length is within a factor of sqrt(2) of 1.
  double unit_edges;
  double min_length;
  double max_length;
  double min_quality;
  double mean_quality;
  /// Bin `k` ends at the length 2^((k - 3) / 2). The first begins at 0, and the last has no end.
  int64_t length_histogram[8];
} tetrefine_step_figures;

void tetrefine_step_destroy(tetrefine_step* step);
tetrefine_status tetrefine_step_statistics(const tetrefine_step* step,
                                           tetrefine_step_figures* figures);
/// For each point its vertex or TETREFINE_NO_INDEX, its status, and its distance from the vertex or
/// else the mesh. Any may be null. The rows are `row_stride` apart, and hold as long as `step`.
tetrefine_status tetrefine_step_receipts(const tetrefine_step* step, tetrefine_view* vertices,
                                         tetrefine_view* statuses, tetrefine_view* distances);
/// The cells that still miss a refinement's target or the quality aimed at, ascending.
tetrefine_status tetrefine_step_unmet_cells(const tetrefine_step* step, tetrefine_array** cells);
/// Those that miss a refinement's target because of frozen parts are here instead.
tetrefine_status tetrefine_step_held_cells(const tetrefine_step* step, tetrefine_array** cells);
/// The metric that the mesh was adapted to, as six doubles a vertex, and each cell's quality in it.
/// Either may be null. Without `record_metric` they have no rows.
tetrefine_status tetrefine_step_metric(const tetrefine_step* step, tetrefine_array** metrics,
                                       tetrefine_array** qualities);

/// Carries values from the old vertices or cells to the new. The type and the columns stay.
tetrefine_status tetrefine_step_transfer(const tetrefine_step* step, tetrefine_domain domain,
                                         tetrefine_view old_values, tetrefine_array** new_values);
/// For each old vertex its new number, or TETREFINE_NO_INDEX.
tetrefine_status tetrefine_step_vertex_map(const tetrefine_step* step, tetrefine_array** map);
/// For each cell, the old cell that it came from.
tetrefine_status tetrefine_step_cell_parents(const tetrefine_step* step, tetrefine_array** parents);
/// Each vertex's weights on the old vertices, as compressed sparse rows on the host: `uint64_t`,
/// `uint32_t` and doubles. Any may be null.
tetrefine_status tetrefine_step_vertex_weights(const tetrefine_step* step,
                                               tetrefine_array** offsets, tetrefine_array** columns,
                                               tetrefine_array** weights);

#ifdef __cplusplus
}
#endif
// NOLINTEND(readability-identifier-naming)

#endif
