#include "tests/support/rational.hpp"

#include <vector>

#include <gmpxx.h>

namespace tetrefine::testing {
namespace {

using Matrix = std::vector<std::vector<mpq_class>>;

/// By Gaussian elimination.
int sign_of_determinant(Matrix rows) {
  int sign = 1;
  for (std::size_t column = 0; column < rows.size(); ++column) {
    std::size_t pivot = column;
    while (pivot < rows.size() && rows[pivot][column] == 0) ++pivot;
    if (pivot == rows.size()) return 0;
    if (pivot != column) sign = -sign;
    std::swap(rows[pivot], rows[column]);
    sign *= sgn(rows[column][column]);
    for (std::size_t row = column + 1; row < rows.size(); ++row) {
      const mpq_class factor = rows[row][column] / rows[column][column];
      for (std::size_t k = column; k < rows.size(); ++k) rows[row][k] -= factor * rows[column][k];
    }
  }
  return sign;
}

std::vector<mpq_class> difference(const Point& a, const Point& b) {
  return {mpq_class(a.x) - b.x, mpq_class(a.y) - b.y, mpq_class(a.z) - b.z};
}

}  // namespace

int rational_orientation(const std::array<Point, 4>& cell) {
  return sign_of_determinant(
      {difference(cell[1], cell[0]), difference(cell[2], cell[0]), difference(cell[3], cell[0])});
}

int rational_in_sphere(const std::array<Point, 4>& cell, const Point& point) {
  Matrix rows;
  for (const Point& corner : cell) {
    std::vector<mpq_class>& row = rows.emplace_back(difference(corner, point));
    const mpq_class lift = row[0] * row[0] + row[1] * row[1] + row[2] * row[2];
    row.push_back(lift);
  }
  return -sign_of_determinant(rows);
}

}  // namespace tetrefine::testing
