#ifndef TETREFINE_TESTS_SUPPORT_H
#define TETREFINE_TESTS_SUPPORT_H

#include <math.h>
#include <tetrefine/tetrefine.h>

// Each of these ends the program if it does not hold.
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == TETREFINE_OK)
#define NEAR(actual, expected) CHECK(fabs((actual) - (expected)) < 1e-12)
#define FAILS(call, status, words) CHECK((call) == (status) && last_error_has(words))
#define REFUSED(call, words) FAILS(call, TETREFINE_INVALID_INPUT, words)

void check(int holds, const char* text, const char* file, int line);
int last_error_has(const char* words);

/// The back end under test, and a context of it.
extern tetrefine_backend backend;
extern tetrefine_context* context;

/// The unit cube in six cells. Vertex `i` is at the bits of `i`, with x the lowest.
extern const double cube_vertices[8][3];
extern const int32_t cube_cells[6][4];
tetrefine_mesh* make_cube(const tetrefine_context* owner);

tetrefine_view reals(const double* data, int64_t rows, int64_t columns);
tetrefine_view integers(const int32_t* data, int64_t rows, int64_t columns);

/// One entry of a view, wherever it is.
double entry(tetrefine_view view, int64_t row, int64_t column);
double total(tetrefine_view view);
tetrefine_view vertices_of(const tetrefine_mesh* mesh);
tetrefine_view cells_of(const tetrefine_mesh* mesh);
/// The view of an array that is destroyed at the end of the run.
tetrefine_view keep(tetrefine_array* array);
void destroy_kept(void);

/// A linear function at the cube's vertices, and whether `values` are that function at `points`.
tetrefine_view linear_on_cube(void);
int is_linear(tetrefine_view values, tetrefine_view points);

void test_adapt(void);
void test_context(void);
void test_curved(void);
void test_errors(void);
void test_files(void);
void test_meaning(void);
void test_mesh(void);
void test_models(void);
void test_remeshing(void);
void test_steps(void);

#endif
