#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

template <typename Value>
std::string raw(std::initializer_list<Value> values, std::endian order = std::endian::little) {
  std::string data;
  for (const Value value : values) {
    auto bytes = std::bit_cast<std::array<char, sizeof(Value)>>(value);
    if (order != std::endian::native) std::ranges::reverse(bytes);
    data.append(bytes.data(), bytes.size());
  }
  return data;
}

std::string header(const std::string& type, const std::string& shape,
                   const std::string& fortran = "False", char version = 1) {
  const std::string text =
      "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }  \n";
  const std::string length = raw({static_cast<std::uint32_t>(text.size())});
  return std::string("\x93NUMPY") + version + '\0' + length.substr(0, version == 1 ? 2 : 4) + text;
}

class Npy : public FileTest {
 protected:
  PointCloud read_array(const std::string& bytes, std::vector<std::string> columns = {}) {
    return read_points(save("a.npy", bytes), {std::move(columns), gather()});
  }
};

TEST_F(Npy, EveryLayoutGivesTheSamePoints) {
  for (const std::string& bytes : {
           header("'<f8'", "(2, 3)") + raw<double>({1, 2, -3, 4, 5, 6}),
           header("'>f4'", "(2, 3)", "False", 2) +
               raw<float>({1, 2, -3, 4, 5, 6}, std::endian::big),
           header("'<i8'", "(2, 3)", "True", 3) + raw<std::int64_t>({1, 4, 2, 5, -3, 6}),
           header("'|i1'", "(2L, 3L)") + raw<std::int8_t>({1, 2, -3, 4, 5, 6}),
       }) {
    EXPECT_THAT(read_array(bytes).points, ElementsAre(Point{1, 2, -3}, Point{4, 5, 6})) << bytes;
  }
  EXPECT_THAT(read_array(header("'<f8'", "(0, 3)")).points, IsEmpty());
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Npy, FurtherColumnsBecomeFields) {
  const std::string bytes = header("'<u2'", "(1, 4)") + raw<std::uint16_t>({9, 1, 2, 3});
  const PointCloud cloud = read_array(bytes, {"2", "3", "4"});
  EXPECT_THAT(cloud.points, ElementsAre(Point{1, 2, 3}));
  EXPECT_THAT(cloud.fields, ElementsAre(Field{"column_1", 1, Field::Integers{9}}));
  EXPECT_EQ(cloud.fields.at(0).stored_as, StoredType::uint16);
  EXPECT_THAT(read_array(bytes).points, ElementsAre(Point{9, 1, 2}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("the option columns")));
}

TEST_F(Npy, FaultsAreNamed) {
  const std::pair<std::string, const char*> faults[] = {
      {"1 2 3\n", "no NumPy array"},
      {header("'<f8'", "(1, 3)").substr(0, 30), "ends within its header"},
      {header("'<f8'", "(1, 3)", "False", 4), "version 4"},
      {header("'<f8'", "(2, 3)") + raw<double>({1, 2, 3, 4}), "announces 2 rows but holds 1"},
      {header("'<f8'", "(6,)"), "the shape \"(6,)\""},
      {header("'<f8'", "(3, 100)"), "transpose"},
      {header("'<c16'", "(1, 3)"), "the type \"c16\""},
      {header("[('x', '<f8')]", "(1,)"), "records"},
      {header("'<f8'", "(1, 3)") + raw<double>({1, std::nan(""), 3}), "point 0 is at (1, nan, 3)"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT(failure_of([&] { return read_array(fault.first); }),
                AllOf(HasSubstr("a.npy"), HasSubstr(fault.second)));
  }
}

}  // namespace
}  // namespace tetrefine::io
