// No result is lost: not to the disk, a signal or a lack of memory.

#include <csignal>
#include <functional>
#include <new>
#include <string>
#include <thread>

#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "apps/refine/sudden_end.hpp"
#include "command.hpp"
#include "snapshot.hpp"

namespace {

/// Told of each call of the two functions below. It returns 0, or an error for the call to give.
std::function<int(const std::string&)> on_disk_call;

bool is_refused(const char* call) { return on_disk_call && (errno = on_disk_call(call)) != 0; }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) {
  return is_refused("fsync") ? -1 : static_cast<int>(syscall(SYS_fsync, descriptor));
}

extern "C" int rename(const char* from, const char* to) noexcept {
  return is_refused("rename") ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace tetrefine::app_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A TetGen mesh that is refined in place, with every other kind of output.
class Safety : public CommandTest {
 protected:
  void SetUp() override {
    io::write_mesh(folder.path("mesh.node"), io::read_mesh(folder.write("cell.msh", one_cell())));
    // The labels make the point map longer than the smallest pipe.
    folder.write("points.csv", fmt::format("x,y,z,label\n0.1,0.1,0.1,{0}\n0.2,0.3,0.15,{0}\n",
                                           std::string(3000, 'L')));
    for (const char* name : {"out.mesh", "map.csv", "report.json"}) folder.write(name, "precious");
    before = snapshot_of(folder.path(""));
  }

  void TearDown() override { on_disk_call = nullptr; }

  ProcessResult within(int megabytes, const char* command) {
    return shell(fmt::format("ulimit -v {}; exec {}", megabytes * 1024, command));
  }

  /// 0 if no limit will do, as under a sanitizer.
  int megabytes_to_start() {
    for (int megabytes = 16; megabytes <= 1024; megabytes += 4) {
      if (within(megabytes, "\"$1\" --version").status == 0) return megabytes;
    }
    return 0;
  }

  /// Runs a shell script in the folder. "$@" is the job.
  [[nodiscard]] ProcessResult shell(const std::string& script) const {
    return run_process("/bin/sh", {"-c", "cd \"$0\" && " + script, folder.path(""),
                                   fs::read_symlink("/proc/self/exe").replace_filename("refine"),
                                   "mesh.node", "--insert", "points.csv", "-o", "mesh.node", "-o",
                                   "out.mesh", "--point-map", "map.csv", "--report", "report.json",
                                   "--rounds", "play.pvd", "--backend", "cpu"});
  }

  [[nodiscard]] Arguments changes() const {
    return differences(before, snapshot_of(folder.path("")));
  }

  void expect_new_meshes(std::size_t cells = 7) const {
    for (const char* name : {"mesh.node", "out.mesh"}) {
      EXPECT_EQ(io::read_mesh(folder.path(name)).element_count(3), cells) << name;
    }
    EXPECT_THAT(changes(), Not(testing::Contains(HasSubstr(".tetrefine"))));
  }

  /// Holds the job once its meshes and series are written, by a point map that overfills a pipe.
  [[nodiscard]] ProcessResult while_held(const std::string& setup,
                                         const std::function<void(pid_t, int)>& act) {
    const TemporaryFolder side;
    const std::string map = folder.path("map.csv");
    fs::remove(map);
    EXPECT_EQ(mkfifo(map.c_str(), 0600), 0);
    before["map.csv"] = "";
    pollfd pipe{.fd = open(map.c_str(), O_RDWR | O_CLOEXEC), .events = POLLIN};
    EXPECT_GT(fcntl(pipe.fd, F_SETPIPE_SZ, 4096), 0);
    const std::jthread actor([&] {
      ASSERT_EQ(poll(&pipe, 1, 120'000), 1) << "the job never wrote its point map";
      act(std::stoi(side.read("pid")), pipe.fd);
    });
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    return shell(fmt::format("echo $$ > '{}'; {}; exec \"$@\"", side.path("pid"), setup));
  }

  Snapshot before;
};

TEST_F(Safety, AFileSizeLimitLeavesTheOldFiles) {
  EXPECT_THAT(shell("ulimit -f 1; exec \"$@\""), FailsWith(1, "File too large"));
  EXPECT_THAT(changes(), ElementsAre());
}

TEST_F(Safety, AFullDiskLeavesTheOldFiles) {
  if (const ProcessResult trial = shell("unshare -rm mount -t tmpfs none ."); trial.status != 0) {
    GTEST_SKIP() << "no small disk can be mounted: " << trial.err;
  }
  // The disk grows until the job fits, so that it fills in one output after another.
  const TemporaryFolder disk;
  std::string messages;
  for (int kilobytes = 40; kilobytes < 400; kilobytes += 8) {
    const ProcessResult result = shell(fmt::format(
        R"(exec unshare -rm sh -c 'mount -t tmpfs -o size={}k none "$0" && cp ./* "$0" && cd "$0" &&
           "$@"; status=$?; cp -r . "$OLDPWD"; exit $status' '{}' "$@")",
        kilobytes, disk.path("")));
    if (result.status == 0) break;
    ASSERT_THAT(result.err, HasSubstr("No space left on device"));
    ASSERT_EQ(result.status, 1);
    ASSERT_THAT(changes(), ElementsAre());
    messages += result.err;
  }
  for (const char* file : {"round_0001.vtu", "mesh.(node|ele)", "map.csv"}) {
    EXPECT_THAT(messages, testing::ContainsRegex(file));
  }
  expect_new_meshes();
}

TEST_F(Safety, AnUnwritableFolderIsFoundBeforeTheInputIsRead) {
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override " : "";
  if (shell("mkdir -m 555 shut && " + as_user + "sh -c '! touch shut/a'").status != 0) {
    GTEST_SKIP() << "the right to write everywhere cannot be given up";
  }
  for (const std::string output : {"-o shut/a.vtu", "--report shut/a.json", "--rounds shut/a.pvd",
                                   "--point-map shut/a.csv", "--bad-cells shut/a.vtu"}) {
    EXPECT_THAT(shell(fmt::format("{} \"$1\" absent.msh --insert absent.csv {}", as_user, output)),
                FailsWith(1, "cannot be written: Permission denied"));
  }
}

TEST_F(Safety, AnotherUsersFileInAStickyFolderIsFoundBeforeTheInputIsRead) {
  const std::string as_user = "setpriv --bounding-set=-fowner ";
  if (shell("mkdir -m 1777 common && touch common/own.msh common/other.msh && "
            "chown 1 common common/other.msh && " +
            as_user + "true")
          .status != 0) {
    GTEST_SKIP() << "no file can be given to another user";
  }
  EXPECT_THAT(shell(as_user + "\"$1\" absent.msh -o common/other.msh"),
              FailsWith(1, "only its owner may replace it"));
  EXPECT_THAT(shell(as_user + "\"$1\" cell.msh -o common/own.msh -o common/new.msh"), Succeeds());
}

TEST_F(Safety, AMountedFileIsFoundBeforeTheInputIsRead) {
  const std::string mounted = "unshare -rm sh -c 'mount --bind map.csv report.json && \"$@\"' sh ";
  if (shell(mounted + "true").status != 0) GTEST_SKIP() << "no file can be mounted";
  EXPECT_THAT(shell(mounted + "\"$1\" absent.msh --report report.json"),
              FailsWith(1, "it is a mount point"));
}

TEST_F(Safety, SignalsLeaveTheOldFilesAndNoOthers) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // With so few descriptors, most temporary files need a name.
    const ProcessResult result = while_held("ulimit -n 14", [&](pid_t job, int pipe) {
      EXPECT_THAT(changes(), testing::Contains(HasSubstr(".tetrefine")));
      kill(job, signal);
      siginfo_t ended;
      waitid(P_PID, job, &ended, WEXITED | WNOWAIT);
      close(pipe);
    });
    EXPECT_EQ(result.status, 128 + signal);
    EXPECT_THAT(result.err, HasSubstr("ed; no mesh was written\n"));
    EXPECT_THAT(changes(), ElementsAre());
  }
}

TEST_F(Safety, KillingLeavesTheOldFilesAndAnEmptyFolder) {
  const int unnamed = open(folder.path("").c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (unnamed < 0) GTEST_SKIP() << "the file system has no unnamed files";
  close(unnamed);
  EXPECT_EQ(while_held("true", [](pid_t job, int) { kill(job, SIGKILL); }).status, 128 + SIGKILL);
  EXPECT_THAT(changes(), ElementsAre("play_files"));
}

TEST_F(Safety, NeitherAnIgnoredSignalNorAClosedPipeCostsTheMesh) {
  const ProcessResult result = while_held("trap '' HUP; ulimit -n 14", [](pid_t job, int pipe) {
    kill(job, SIGHUP);
    close(pipe);
  });
  EXPECT_THAT(result, Succeeds());
  EXPECT_THAT(result.err, HasSubstr("warning: map.csv: cannot be written: the pipe is closed"));
  expect_new_meshes();
}

TEST_F(Safety, StandardOutputMayBeAPipeWithNoReader) {
  const ProcessResult result = shell("mkfifo p && exec 3<>p >p 3<&- && rm p && exec \"$@\"");
  EXPECT_THAT(result, Succeeds());
  EXPECT_THAT(result.err, HasSubstr("the summary could not be written"));
  expect_new_meshes();
}

TEST_F(Safety, AFileBehindADescriptorIsAppendedTo) {
  for (const char* script :
       {R"(echo old > log; "$1" cell.msh --report /dev/stdout >> log)",
        R"({ echo old; "$1" cell.msh --report /dev/fd/1; } > log)",
        R"(exec >> log; : > log; echo old; "$1" cell.msh --report /proc/$$/fd/1; :)"}) {
    EXPECT_THAT(shell(script), Succeeds());
    EXPECT_THAT(folder.read("log"), testing::MatchesRegex("old\n\\{.*\\}\ninput .*")) << script;
  }
}

TEST_F(Safety, ADescriptorThatCannotBeWrittenIsFoundBeforeTheInputIsRead) {
  for (const std::string redirection : {"7< report.json", "7>&-"}) {
    EXPECT_THAT(shell("\"$1\" absent.msh --report /dev/fd/7 " + redirection),
                FailsWith(1, "it is not open for writing"));
  }
}

TEST_F(Safety, WarningsForAClosedStreamDoNotEndUpInAFile) {
  const std::string convert = "\"$1\" '" + ground() + "' -o out.mesh";
  ASSERT_THAT(shell(convert).err, HasSubstr("warning"));
  before = snapshot_of(folder.path(""));
  EXPECT_THAT(shell(convert + " 2>&-"), Succeeds());
  EXPECT_THAT(changes(), ElementsAre());
}

TEST_F(Safety, ALackOfMemoryGivesAMessage) {
  int megabytes = megabytes_to_start();
  if (megabytes == 0) GTEST_SKIP() << "the program does not start under a limit";
  int failures = 0;
  for (; megabytes < 4096; megabytes += 1 + failures / 2, ++failures) {
    const ProcessResult result = within(megabytes, "\"$@\" --uniform 2 --threads 4");
    // One of oneTBB's threads can fail as late as that.
    if (result.status == 0 || result.err.ends_with("the outputs are complete\n")) break;
    ASSERT_EQ(result.status, 1) << result;
    ASSERT_THAT(result.err, testing::ContainsRegex("refine: error: .*memory"));
    ASSERT_THAT(changes(), ElementsAre());
  }
  EXPECT_GT(failures, 0);
  expect_new_meshes(7 * 64);
}

TEST_F(Safety, ALackOfMemoryInVtkIsNoDamage) {
  int megabytes = megabytes_to_start();
  if (megabytes == 0) GTEST_SKIP() << "the program does not start under a limit";
  ASSERT_THAT(shell("\"$1\" cell.msh --uniform 6 -o large.vtk"), Succeeds());
  const std::string ending = fmt::format("memory to read it; the file alone has {} bytes\n",
                                         fs::file_size(folder.path("large.vtk")));
  int failed_reads = 0;
  for (; megabytes < 4096; megabytes += 4) {
    const ProcessResult result = within(megabytes, "\"$1\" large.vtk --threads 1");
    if (result.status == 0) break;
    ASSERT_THAT(result.err, testing::ContainsRegex("refine: error: .*memory"));
    failed_reads += result.err.ends_with(ending) ? 1 : 0;
  }
  EXPECT_GT(failed_reads, 3);
}

TEST_F(Safety, TheFilesOfOneMeshAreAllOnDiskBeforeAnyIsRenamed) {
  const MeshData mesh = io::read_mesh(folder.path("mesh.node"));
  Arguments calls;
  on_disk_call = [&](const std::string& call) {
    calls.push_back(call);
    return 0;
  };
  io::write_mesh(folder.path("mesh.node"), mesh);
  EXPECT_THAT(calls, ElementsAre("fsync", "fsync", "rename", "rename"));
}

std::vector<io::OutputFile> stage_two(const TemporaryFolder& folder) {
  std::vector<io::OutputFile> files;
  for (const char* name : {"out.mesh", "map.csv"}) {
    files.emplace_back(folder.path(name)).write("new");
  }
  return files;
}

TEST_F(Safety, AllBytesReachTheDiskBeforeTheFirstRename) {
  Arguments calls;
  on_disk_call = [&](const std::string& call) {
    calls.push_back(call);
    return calls.size() == 2 ? EIO : 0;
  };
  auto files = stage_two(folder);
  EXPECT_THROW(io::OutputFile::commit_all(files), Error);
  EXPECT_THROW(io::OutputFile::commit_all(files), Error);
  EXPECT_THAT(changes(), ElementsAre());

  files = stage_two(folder);
  io::OutputFile::commit_all(files);
  EXPECT_THAT(calls, ElementsAre("fsync", "fsync", "fsync", "fsync", "rename", "rename"));
  EXPECT_THAT(changes(), ElementsAre("map.csv", "out.mesh"));
}

TEST_F(Safety, ARenameThatFailsListsTheFilesAlreadyWritten) {
  int renames = 0;
  on_disk_call = [&](const std::string& call) {
    return call == "rename" && ++renames == 2 ? EIO : 0;
  };
  const auto commit = [&] {
    auto files = stage_two(folder);
    io::OutputFile::commit_all(files);
  };
  EXPECT_THAT(commit, testing::ThrowsMessage<Error>(
                          testing::EndsWith("; already written: " + folder.path("out.mesh"))));
  EXPECT_THAT(changes(), ElementsAre("out.mesh"));
}

TEST_F(Safety, ASignalAmongTheRenamesWaitsForTheLast) {
  const auto commit_under_signals = [&] {
    std::signal(SIGINT, SIG_DFL);
    app::guard_against_sudden_end();
    Job job;
    app::guard_outputs(job);
    auto files = stage_two(folder);
    on_disk_call = [](const std::string& call) {
      if (call == "rename") kill(getpid(), SIGINT);
      usleep(20'000);  // a chance to end too early
      return 0;
    };
    job.commit(files);
    pause();
  };
  EXPECT_EXIT(commit_under_signals(), testing::KilledBySignal(SIGINT), "");
  EXPECT_THAT(changes(), ElementsAre("map.csv", "out.mesh"));
}

TEST_F(Safety, AnExceptionOnAnotherThreadGivesAMessage) {
  const auto throw_on_a_thread = [&] {
    app::guard_against_sudden_end();
    Job job{.rounds = folder.path("play.pvd")};
    app::guard_outputs(job);
    fs::create_directory(folder_of_rounds(*job.rounds));
    std::thread([] { throw std::bad_alloc(); }).join();
  };
  EXPECT_EXIT(throw_on_a_thread(), testing::ExitedWithCode(1), "out of memory; no mesh");
  EXPECT_THAT(changes(), ElementsAre());
}

}  // namespace
}  // namespace tetrefine::app_test
