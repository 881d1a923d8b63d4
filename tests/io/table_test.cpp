#include <utility>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

class Table : public FileTest {
 protected:
  PointCloud read_table(std::string_view text, const std::string& name = "a.csv") {
    return read_points(save(name, text), {gather()});
  }
};

TEST_F(Table, EverySpellingGivesTheSamePoints) {
  for (const char* text : {
           "1.5 2 -3\n4 5 6",
           "  1.5 \t 2\t\t-3  \n\n+4.0 5e0 .6E+1\n",
           "1.5,2,-3\r\n4,5,6\r\n",
           "1.5,2,-3\r4,5,6\r",
           "1.5, 2, -3,\n,,,\n4, 5, 6,\n",
           "1.5;2;-3\n4;5;6\n",
           "1.5|2|-3\n4|5|6\n",
           "\xEF\xBB\xBFx,y,z\n1.5,2,-3\n4,5,6\n",
           "Z\tname\tX\tY\n-3\tbore 1\t1.5\t2\n6\t\t4\t5\n",
           ",label,x,y,z,buried\n0,1 1,1.5,2,-3,False\n1,1 2,4,5,6,\n",
           "\"x\",\"y\",\"z\",\"note\"\n\"1.5\",\"2\",\"-3\",\"a, \"\"b\"\" #1\"\n4,5,6,\"\"\n",
           "Northing (m);Easting (m);Elevation [m]\n2;1.5;-3\n5;4;6\n",
           "y (m) x (m) z (m)\n2 1.5 -3\n5 4 6\n",
           "x,y,z,elevation\n1.5,2,-3,9\n4,5,6,9\n",
           "u,Points:0,Points:1,Points:2\n9,1.5,2,-3\n9,4,5,6\n",
           "P1 1.5 2 -3\nP2 4 5 6\n",
           "Well #1,1.5,2,-3\nWell #2,4,5,6\n",
           "# survey\n% of May\n1.5 2 -3 # first\n// gap\n4 5 6\n",
           "1.5,2,-3 # first, and best\n4,5,6\n",
           "# id z y x\n# metres\n1 -3 2 1.5\n2 6 5 4\n",
           "# columns: y, x, z\n2 1.5 -3\n5 4 6\n",
           "//Y,X,Z\n2,1.5,-3\n5,4,6\n",
           "# here are x y z in metres\n1.5 2 -3\n4 5 6\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_THAT(read_table(text).points, ElementsAre(Point{1.5, 2, -3}, Point{4, 5, 6}));
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Table, CoordinatesAreRoundedCorrectly) {
  EXPECT_THAT(read_table("299996.46446609404 0.1 4.9e-324", "a.TXT").points,
              ElementsAre(Point{299996.46446609404, 0.1, 4.9e-324}));
}

TEST_F(Table, AnEmptyTableGivesNoPoints) {
  for (const char* text : {"", "\n\n", "# nothing\n", "x,y,z\n", "x y z", "\xEF\xBB\xBF"}) {
    EXPECT_THAT(read_table(text).points, IsEmpty()) << text;
  }
}

TEST_F(Table, LinesAndOtherNumbersAreKept) {
  const PointCloud cloud = read_table("name,x,y,z,size\n\nA,0,0,0,0.5\n# skip\nB,1,1,1,2\n");
  EXPECT_THAT(cloud.lines, ElementsAre(3, 5));
  EXPECT_THAT(cloud.fields, ElementsAre(Field{"size", 1, Field::Reals{0.5, 2}}));
}

TEST_F(Table, FurtherColumnsWithoutAHeaderAreUsualOnlyInXyz) {
  EXPECT_THAT(read_table("0.5 1 2 9\n", "a.xyz").points, ElementsAre(Point{0.5, 1, 2}));
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT(read_table("0.5 1 2 9\n").points, ElementsAre(Point{0.5, 1, 2}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("columns 1, 2 and 3")));
}

TEST_F(Table, FaultsAndDoubtsAreNamed) {
  const std::pair<const char*, const char*> faults[] = {
      {"1 2 3\n4 nan 6\n", "line 2: y (column 2) is \"nan\"; coordinates must be finite"},
      {"x,y,z\n1,2,-inf\n", "line 2: z (column 3) is \"-inf\""},
      {"1 2 1e999\n", "line 1: z (column 3) is \"1e999\""},
      {"1 2 3\n\n4 5\n", "line 3: the row has 2 columns, but line 1 has 3"},
      {"1 2 3\n4 5 6 7\n", "line 2: the row has 4 columns"},
      {"1,2,3\n#N/A,5,6\n", "line 2: x (column 1) is \"#N/A\""},
      {"A,1,2,3\nB,1,1,1\nTotal,2,3,4\n", "line 3: the last row, \"Total\""},
      {"1 2\n3 4\n", "line 1: a point needs three coordinates"},
      {"1,2,3\n4,,6\n", "line 2: y (column 2) is empty"},
      {"1.5,oops,3,4\n1.5,2,3,4\n", "line 1: y (column 2) is \"oops\", which is not a number"},
      {"1,5;2;3;4\n2,5;2;3;4\n", "line 1: x (column 1) is \"1,5\", which is not a number; write"},
      {"1,5 2,5 3,5\n", "line 1:"},
      {"x,y,z\n1,5,2,5,3,5\n", "line 2: the row has 6 columns"},
      {"1 0.5 0.5 0.5\n2 1.5 0.5 0.5\n", "could number the points; add a header"},
      {"0,1,2\n0.5,0.5,0.5\n", "line 1: 0,1,2 could be a point or a header"},
      {"lat,lon,depth\n1,2,3\n", "line 1: \"lat,lon,depth\" is neither a point nor a header"},
      {"x,y,z,X\n1,2,3,4\n", "line 1: columns 1 and 4 both stand for x"},
      {"# given as z y x\n1 2 3\n", "line 1: the comment names the axes in another order"},
      {"x,y,z,note\n1,2,3,\"open\n", "line 2: a quoted cell"},
      {"\xFF\xFE\x31", "UTF-16"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT(failure_of([&] { return read_table(fault.first); }),
                AllOf(HasSubstr("a.csv"), HasSubstr(fault.second)))
        << fault.first;
  }
}

}  // namespace
}  // namespace tetrefine::io
