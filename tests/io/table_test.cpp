#include <algorithm>
#include <random>
#include <utility>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

class Table : public FileTest {
 protected:
  PointCloud read_table(std::string_view text, const std::string& name = "a.csv") {
    return read_points(save(name, text), {.on_warning = gather()});
  }
};

TEST_F(Table, ALabelMayStartWithACommentMark) {
  const std::pair<const char*, std::vector<std::string>> tables[] = {
      {"name,x,y,z\nE1,1,2,3\n#2,4,5,6\n# the end\n", {"E1", "#2"}},
      {"name;x;y;z\n%1;1;2;3\nE2;4;5;6\n", {"%1", "E2"}},
      {"#1 of 2 lines\n  #B1 1 2 3 # first\n  E2 4 5 6\n", {"#B1", "E2"}},
      {"name,x,y,z\n#a,1,2,3\n#b,4,5,6\n", {"#a", "#b"}},
      {"#name x y z\n#1 1 2 3\n#2 4 5 6\n", {"#1", "#2"}},
      {"id,x,y,z\n1,1,2,3\n\"#2\",4,5,6\n", {"1", "#2"}},
  };
  for (const auto& [text, labels] : tables) {
    SCOPED_TRACE(text);
    const PointCloud cloud = read_table(text);
    EXPECT_THAT(cloud.points, ElementsAre(Point{1, 2, 3}, Point{4, 5, 6}));
    EXPECT_EQ(cloud.labels.at(0).values, labels);
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Table, ARowThatIsPutAsideStaysAComment) {
  for (const char* text : {"name,x,y,z\nE1,1,2,3\n#E2,4,5,6\n", "name,x,y,z\nE1,1,2,3\n# 2,4,5,6\n",
                           "id,x,y,z\n1,1,2,3\n#2,4,5,6\n", "\n\n#origin 4 5 6\nE1 1 2 3\n"}) {
    warnings_.clear();
    EXPECT_THAT(read_table(text).points, ElementsAre(Point{1, 2, 3})) << text;
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("shaped like a point, the first on line 3")));
  }
  EXPECT_THAT(read_table("x y z v\n1 2 3 9\n#-4 5 6 9\n").points, ElementsAre(Point{1, 2, 3}));
}

TEST_F(Table, AQuotedCellMayHoldLineBreaks) {
  const PointCloud cloud = read_table(
      "# a 5\" pipe, \"unclosed\n# \"\nname,\"x\n(m)\",y,z,note\r\n"
      "\"a\r\n\"\"b\"\"\",1,2,3,\"c\n\n# d\n9,9,9,9\"\r\n"
      "e,4,5,6,5\" pipe\r\nf,7,8,9,6 \"\r\ng,0,0,0,7\"");
  EXPECT_THAT(cloud.points,
              ElementsAre(Point{1, 2, 3}, Point{4, 5, 6}, Point{7, 8, 9}, Point{0, 0, 0}));
  EXPECT_THAT(cloud.lines, ElementsAre(5, 10, 11, 12));
  EXPECT_THAT(cloud.labels,
              ElementsAre(Labels{"name", {"a\n\"b\"", "e", "f", "g"}},
                          Labels{"note", {"c\n\n# d\n9,9,9,9", "5\" pipe", "6 \"", "7\""}}));
}

TEST_F(Table, LineBreaksInCellsSurviveTheCutIntoBlocks) {
  constexpr std::size_t rows = 60'000;
  std::string text;
  for (std::size_t i = 0; i < rows; ++i) text += "\"a\nb,7,8,9\nc\",1,2,3\n";
  const PointCloud cloud = read_table(text);
  EXPECT_TRUE(cloud.points == std::vector(rows, Point{1, 2, 3}));
  EXPECT_TRUE(cloud.labels.at(0).values == std::vector<std::string>(rows, "a\nb,7,8,9\nc"));
  EXPECT_EQ(cloud.lines.back(), 3 * rows - 2);
}

TEST_F(Table, MarksThatCannotSeparateThousandsAreDecimal) {
  for (const char* text :
       {"1.250 2.100 3.000\n950.000 1.000 2.000\n", "1.250;2;3\n950;0.5;3\n", "1.250,2,3\n4,5,6\n",
        "1.250,2,350\n", "1.250;2;3\n950;2;3\n1200;2;3\n", "1,250;2;3\n950;0,5;3\n"}) {
    EXPECT_EQ(read_table(text).points.at(0).x, 1.25) << text;
  }
}

TEST_F(Table, ThreeDecimalsBesideWholeNumbersOfLikeSizeAreDecimals) {
  const PointCloud cloud = read_table("x,y,z,rho\n133.333,0,98.412,112.345\n200,1,100,250\n");
  EXPECT_THAT(cloud.points, ElementsAre(Point{133.333, 0, 98.412}, Point{200, 1, 100}));
  EXPECT_THAT(cloud.fields, ElementsAre(Field{"rho", 1, Field::Reals{112.345, 250}}));
}

TEST_F(Table, AnotherColumnWithADoubtfulMarkIsKeptAsText) {
  const PointCloud cloud = read_table("x;y;z;load\n0,5;2;3;1.250\n1;2;3;950\n");
  EXPECT_THAT(cloud.fields, IsEmpty());
  EXPECT_THAT(cloud.labels, ElementsAre(Labels{"load", {"1.250", "950"}}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("decimals or thousands")));
}

TEST_F(Table, NumbersAreLabelsTooOnRequest) {
  const PointCloud cloud = read_points(save("a.csv", "hole,x,y,z,name,gap\n007,1,2,3,A,\n"),
                                       {.numbers_as_labels = true});
  EXPECT_THAT(cloud.labels,
              ElementsAre(Labels{"hole", {"007"}}, Labels{"name", {"A"}}, Labels{"gap", {""}}));
  EXPECT_THAT(cloud.fields, ElementsAre(Field{"hole", 1, Field::Reals{7}}));
}

TEST_F(Table, KeepsASurveyorsNumbersAndASpreadsheetsCodePage) {
  EXPECT_EQ(read_table("Point,X,Y,Z,note\n007,1,2,3,\x80\x96\xE9\n").labels,
            (std::vector<Labels>{{"Point", {"007"}}, {"note", {"€–é"}}}));
}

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
           "\"x\" \"y\" \"z\"\n\"7\" 1.5 2 -3\n\"3\" 4 5 6\n",
           "\"name\",\"x\",\"y\",\"z\"\n\"1\",\"a\",1.5,2,-3\n\"2\",\"b\",4,5,6\n",
           "x\ty\tz\nnorth\t1.5\t2\t-3\nsouth\t4\t5\t6\n",
           "v x y z\n1 9 1.5 2 -3\n2 9 4 5 6\n",
           "x (metres),y (UTM 32),z (m asl),depth (ft)\n1.5,2,-3,1\n4,5,6,1\n",
           "x (ft),y (ft),z (in NAVD88)\n1.5,2,-3\n4,5,6\n",
           "Well #1,1.5,2,-3\nWell #2,4,5,6\n",
           "# survey\n% of May\n1.5 2 -3 # first\n// gap\n4 5 6\n",
           "1.5,2,-3 # first, and best\n4,5,6\n",
           "# id z y x\n# metres\n1 -3 2 1.5\n2 6 5 4\n",
           "# columns: y, x, z\n2 1.5 -3\n5 4 6\n",
           "//Y,X,Z\n2,1.5,-3\n5,4,6\n",
           "# here are x y z in metres\n1.5 2 -3\n4 5 6\n",
           "Survey 12 of May 2024, run 3,,\nDate:,2024-05-01,\n,,\nx,y,z\n1.5,2,-3\n4,5,6\n",
           "x y z of the wells\nz y x\n-3 2 1.5\n6 5 4\n",
           "sep=;\nx;y;z\nm;m;m\n1,5;2;-3\n4;5,0;6\n",
           "1,5 2,0 -3,0\n4,0 5,0 6,0\n",
           "1,500;2;-3\n4;5;6\n",
           "x\ty\tz\n1,500\t2\t-3\n4\t5,00\t6\n",
           "x,y,z\n\"1,5\",2,-3\n4,5,6\n",
           "0.15D+01 2.d0 -30.0-001\n4 5 0.6+001\n",
           "1.5,2,\u22123\n4,5,6\n",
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

TEST_F(Table, DecimalsOfEveryLengthMatchTheStandardLibrary) {
  std::mt19937_64 random(1);
  std::string text;
  std::vector<Point> expected;
  for (int i = 0; i < 5000; ++i) {
    std::string number = std::to_string(random()).substr(0, 1 + random() % 18);
    number.insert(1 + random() % number.size(), ".").append("0", random() % 2);
    if (number.ends_with('.')) number.pop_back();
    text.append(number).append(";-").append(number).append(";0\n");
    expected.push_back({std::stod(number), -std::stod(number), 0});
  }
  EXPECT_TRUE(read_table(text).points == expected);
  std::ranges::replace(text, '.', ',');
  EXPECT_TRUE(read_table(text).points == expected);
}

TEST_F(Table, ThousandsAreKnownByTheDecimalMark) {
  for (const char* text :
       {"\"-5,712,000.25\",0.5,3\n", "-5.712.000,25;0,5;3\n", "-5 712 000,25\t0,5\t3\n"}) {
    EXPECT_THAT(read_table(text).points, ElementsAre(Point{-5712000.25, 0.5, 3})) << text;
  }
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

TEST_F(Table, Utf16IsReadInEitherByteOrder) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : std::string_view("x\ty\tz\tname\r\n1\t2\t3\tcaf\xE9\r\n")) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& text : {little, big}) {
    const PointCloud cloud = read_table(text);
    EXPECT_THAT(cloud.points, ElementsAre(Point{1, 2, 3}));
    EXPECT_THAT(cloud.labels, ElementsAre(Labels{"name", {"café"}}));
  }
}

TEST_F(Table, ATitleWithoutAHeaderIsReported) {
  EXPECT_THAT(read_table("Survey of May 2024\n1 2 3\n").points, ElementsAre(Point{1, 2, 3}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("line 1, \"Survey of May 2024\", is taken for")));
}

TEST_F(Table, LabelsAreKeptAsText) {
  const PointCloud cloud = read_table("ID,x,y,z,\n007,0,0,0\n", "b.csv");
  EXPECT_THAT(cloud.labels, ElementsAre(Labels{"ID", {"007"}}));
  EXPECT_THAT(read_table("1,2,3,\"a, \"\"b\"\"\"\n\n4,5,6,\n7,8,9,=A1\n").labels,
              ElementsAre(Labels{"column_4", {"a, \"b\"", "", "=A1"}}));
}

TEST_F(Table, ColumnsAreChosenByNameOrNumber) {
  const auto choose = [&](std::string_view text, std::vector<std::string> columns) {
    return read_points(save("a.csv", text), {std::move(columns), gather()}).points;
  };
  const auto is_the_point = ElementsAre(Point{3, 2, 1});
  EXPECT_THAT(choose("Wells\nDepth (m),lat,lon\n1,2,3\n", {"LON", "lat", "depth"}), is_the_point);
  EXPECT_THAT(choose("depth,lat,lon\n1,2,3\n", {"3", "2", "1"}), is_the_point);
  EXPECT_THAT(choose("x,y,z\n1,2,3\n", {"3", "y", "x"}), is_the_point);
  EXPECT_THAT(choose("# a b c\n1 2 3\n", {"c", "b", "a"}), is_the_point);
  EXPECT_THAT(choose("a (m),b (deg),c (deg)\n1,2,3\n", {"c", "b", "a"}), is_the_point);
  EXPECT_THAT(choose("1 3 2 1\n", {"2", "3", "4"}), is_the_point);
  EXPECT_THAT(warnings_, IsEmpty());

  const std::pair<std::vector<std::string>, const char*> faults[] = {
      {{"x", "y"}, "three columns"},      {{"1", "2", "4"}, "column 4, but there are only 3"},
      {{"0", "1", "2"}, "counts from 1"}, {{"x", "y", "1"}, "one column twice"},
      {{"x", "y", "w"}, "x, y and w"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT(failure_of([&] { return choose("x,y,z\n1,2,3\n", fault.first); }),
                HasSubstr(fault.second));
  }
}

TEST_F(Table, ALargeTableIsReadAsIfInOrder) {
  std::string text = "x,y,z,name\n";
  PointCloud expected{.labels = {{"name"}}};
  for (int i = 0, line = 2; i < 150'000; ++i, ++line) {
    const std::string number = std::to_string(i);
    text.append(number).append(",0.5,-1,P").append(number).append("\n");
    expected.points.push_back({static_cast<double>(i), 0.5, -1});
    expected.labels[0].values.push_back('P' + number);
    expected.lines.push_back(line);
    if (i % 1000 != 999) continue;
    text += "# gap\n";
    ++line;
  }
  const PointCloud cloud = read_table(text);
  EXPECT_TRUE(cloud.points == expected.points);
  EXPECT_TRUE(cloud.labels == expected.labels);
  EXPECT_TRUE(cloud.lines == expected.lines);

  for (const char* damage : {",,-1,P", ",0.5,P"}) {
    const std::string damaged =
        replaced(replaced(text, "\n50000,0.5,-1,P", std::string("\n50000") + damage),
                 "\n120000,0.5,-1,P", std::string("\n120000") + damage);
    EXPECT_THAT(failure_of([&] { return read_table(damaged); }), HasSubstr("line 50052:"));
  }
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
      {"1.23,5;2;3\n2,5;2;3\n", "line 1: x (column 1) is \"1.23,5\", which is not a number; write"},
      {"1.250;2;3\n2,5;2;3\n", "line 2: \"2,5\" has a comma, but \"1.250\" in line 1 has a point"},
      {"1,250\t2\t3\n", "line 1: the comma in \"1,250\" could mark decimals or thousands"},
      {"1,2\n4,5,6\n7,8,9\n", "line 2: the row has 3 columns, but line 1 has 2"},
      {"a,b,c\n1,2,3\n", "choose them with the option columns"},
      {"x,y,z\n1,5,2,5,3,5\n", "line 2: the row has 6 columns"},
      {"1 0.5 0.5 0.5\n2 1.5 0.5 0.5\n", "could number the points; add a header"},
      {"0,1,2\n0.5,0.5,0.5\n", "line 1: 0,1,2 could be a point or a header"},
      {"lat,lon,depth\n1,2,3\n", "line 1: \"lat,lon,depth\" is neither a point nor a header"},
      {"x,y,z,X\n1,2,3,4\n", "line 1: columns 1 and 4 both stand for x"},
      {"# given as z y x\n1 2 3\n", "line 1: the comment names the axes in another order"},
      {"x,y,z,note\n1,2,3,\"open\n", "line 2: a quoted cell"},
      {"x,y,z,note\n1,2,3,a\n4,5,6,\"\n7,8,9,\"\n", "line 3: a quoted cell"},
      {"n,x,y,z\n\"a\nb\",1,2,3\nc,4,,6\n", "line 4: y (column 3) is empty"},
      {"x y z\n1.5 2 3 9\n4 5 6 9\n", "line 2: the row has 4 columns, but line 1 has 3"},
      {"x,y,z,\n1,2,3,9\n2,5,6,9\n", "line 2: the row has 4 columns"},
      {"name x y z\nA 1 2 3 9\nB 4 5 6 9\n", "line 2: the row has 5 columns"},
      {"x;y;z\n1.250;2.100;350\n950;2.200;95\n", "line 2: the point in \"1.250\" could mark"},
      {"x;y;z\n1.251;2.107;350\n", "line 2: the point in \"1.251\" could mark"},
      {"75\t2\t3\n-2.500\t2\t3\n", "line 2: the point in \"-2.500\" could mark"},
      {"1,250;2;3\n950;2;3\n", "line 1: the comma in \"1,250\" could mark"},
      {"x (m),y (m),z (ft)\n1,2,3\n", "line 1: y is in m, but z is in ft"},
      {"x [mm] y [Metres] z\n1 2 3\n", "x is in mm, but y is in m"},
      {"name,x,y,z\n,km,km,feet\nA,1,2,3\n", "y is in km, but z is in ft"},
      {"# x (m) y (m) z (US survey feet)\n1 2 3\n", "y is in m, but z is in ft"},
      {"x (deg),y (deg),z (m)\n1,2,3\n", "y is in degrees, but z is in m"},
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
