#include <csignal>
#include <numeric>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

class Files : public FileTest {
 protected:
  std::ptrdiff_t count_files() const { return std::distance(fs::directory_iterator(folder_), {}); }
};

/// Makes writes fail beyond a size, as on a full disk.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~SizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  rlimit old_limit_{};
  void (*old_handler_)(int);
};

TEST_F(Files, OutputAppearsOnlyOnCommit) {
  const fs::path target = save("a.txt", "old");
  OutputFile output(target);
  output.write("new ");
  output.write("text");
  EXPECT_EQ(contents(target), "old");
  OutputFile moved = std::move(output);
  moved.commit();
  EXPECT_EQ(contents(target), "new text");
  EXPECT_EQ(count_files(), 1);
}

TEST_F(Files, AbandonedOutputLeavesNothing) {
  OutputFile(folder_ / "a.txt").write("text");
  OutputFile::check(folder_ / "b.txt");
  EXPECT_EQ(count_files(), 0);
}

TEST_F(Files, LinksAndPermissionsAreKept) {
  const fs::path real = save("real.txt", "old");
  fs::permissions(real, fs::perms{0640});
  fs::create_symlink("real.txt", folder_ / "link.txt");
  fs::create_symlink("future.txt", folder_ / "dangling.txt");
  for (const char* name : {"link.txt", "dangling.txt"}) {
    OutputFile output(folder_ / name);
    output.write("new");
    output.commit();
    EXPECT_TRUE(fs::is_symlink(folder_ / name));
  }
  EXPECT_EQ(contents(real), "new");
  EXPECT_EQ(contents(folder_ / "future.txt"), "new");
  EXPECT_EQ(fs::status(real).permissions(), fs::perms{0640});
}

TEST_F(Files, APipeIsFedAndNotReplaced) {
  const fs::path pipe = folder_ / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  const int reader = ::open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  OutputFile output(pipe);
  output.write("text");
  output.commit();
  std::string received(4, ' ');
  EXPECT_EQ(::read(reader, received.data(), received.size()), 4);
  ::close(reader);
  EXPECT_EQ(received, "text");
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(Files, UnfitTargetsAreNamed) {
  const auto check = [](const fs::path& path) {
    return failure_of([&] { OutputFile::check(path); });
  };
  fs::create_symlink("loop", folder_ / "loop");
  EXPECT_THAT(check(folder_ / "no" / "a.txt"), AllOf(HasSubstr("a.txt"), HasSubstr("no folder")));
  EXPECT_THAT(check(folder_), HasSubstr("is a folder"));
  EXPECT_THAT(check(folder_ / "loop"), HasSubstr("symbolic links"));
}

TEST_F(Files, AFailedWriteCannotBeCommitted) {
  const fs::path target = save("a.txt", "old");
  OutputFile output(target);
  {
    const SizeLimit limit(10);
    EXPECT_THROW(output.write("more than ten bytes"), Error);
  }
  EXPECT_THROW(output.commit(), Error);
  EXPECT_EQ(contents(target), "old");
}

TEST_F(Files, ManyThreadsWriteToARamDiskWhatOneWould) {
  if (!fs::is_directory("/dev/shm")) GTEST_SKIP() << "there is no RAM disk";
  const fs::path target = "/dev/shm" / folder_.filename();
  std::string block(4099, ' '), piece;
  std::iota(block.begin(), block.end(), 'a');
  while (piece.size() < 5'000'000) piece += block;

  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 4);
  tbb::task_arena(4).execute([&] {
    OutputFile output(target);
    for (const std::string& bytes : {block, piece, piece, block}) output.write(bytes);
    output.commit();

    const SizeLimit limit(piece.size() - 1);
    OutputFile too_long(target);
    EXPECT_THAT(failure_of([&] { too_long.write(piece); }), HasSubstr("too large"));
  });
  EXPECT_TRUE(contents(target) == block + piece + piece + block);
  fs::remove(target);
}

TEST_F(Files, AMeshThatDoesNotFitLeavesTheOldFile) {
  if (!TETREFINE_HAS_VTK) GTEST_SKIP() << "built without VTK";
  const MeshData mesh{.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                      .cells = {.nodes = {0, 1, 2, 3}}};
  for (const char* name : {"a.vtu", "a.vtk"}) {
    write_mesh(folder_ / name, mesh);
    const std::uintmax_t size = fs::file_size(folder_ / name);
    const fs::path target = save(name, "old");
    for (const rlim_t room : {rlim_t{0}, size / 2, size - 1}) {
      const SizeLimit limit(room);
      EXPECT_THROW(write_mesh(target, mesh), Error) << name << " in " << room << " bytes";
    }
    EXPECT_EQ(contents(target), "old");
  }
  EXPECT_EQ(count_files(), 2);
}

TEST_F(Files, UnknownFormatsAndMissingFilesAreNamed) {
  EXPECT_THAT(read_failure("a.stl"), AllOf(HasSubstr("a.stl"), HasSubstr(".msh")));
  EXPECT_THAT(read_failure("mesh"), HasSubstr("no extension"));
  EXPECT_THAT(read_failure(folder_ / "a.MSH"), HasSubstr("a.MSH: cannot be read: No such file"));
  EXPECT_THAT(failure_of([] { check_mesh_output("a.xyz"); }), HasSubstr(".vtu"));
  EXPECT_THAT(failure_of([] { return read_points("a.msh"); }), HasSubstr(".csv"));
}

TEST_F(Files, VtkOutputIsCheckedBeforeAnyWork) {
  const std::string failure = failure_of([&] { check_mesh_output(folder_ / "a.VTU"); });
  if (TETREFINE_HAS_VTK) {
    EXPECT_EQ(failure, "");
  } else {
    EXPECT_THAT(failure, HasSubstr("TETREFINE_VTK"));
  }
  EXPECT_EQ(count_files(), 0);
}

TEST_F(FileTest, MessagesCarryTheOptionThatTheyName) {
  Message warning = "";
  static_cast<void>(read_points(save("columns.txt", "0.5 2 3 4\n"),
                                {.on_warning = [&](const Message& text) { warning = text; }}));
  EXPECT_THAT(warning.spelled("-c"),
              AllOf(HasSubstr("columns.txt: "), HasSubstr("; the option -c chooses others")));
  try {
    static_cast<void>(read_points(save("a.csv", "a,b,c\n1,2,3\n")));
    FAIL();
  } catch (const InvalidInput& error) {
    EXPECT_EQ(error.message().option(), "columns");
    EXPECT_THAT(error.message().spelled("-c"), testing::EndsWith("with the option -c"));
  }
}

}  // namespace
}  // namespace tetrefine::io
