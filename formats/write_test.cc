// Files on disk, and the forms that are only written.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>

#include "formats/convert.h"
#include "formats/exporters/hip_program.h"
#include "formats/exporters/perfetto.h"
#include "formats/exporters/promela.h"
#include "formats/json/reader.h"
#include "formats/limits.h"
#include "model/notation.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class Files : public testing::Test {
 protected:
  Files() { fs::create_directory(folder_); }
  ~Files() override { fs::remove_all(folder_); }
  size_t file_count() const { return std::distance(fs::directory_iterator(folder_), {}); }

  const fs::path folder_ = fs::path(testing::TempDir()) / "files";
  const std::string path_ = folder_ / "out";
};

TEST_F(Files, ReplacingKeepsTheModeAndFollowsLinks) {
  fs::create_symlink("out", folder_ / "link");
  write_file(folder_ / "link", "a longer first text");
  fs::permissions(path_, fs::perms(0750));
  write_file(folder_ / "link", "second");
  EXPECT_EQ(Source::read(path_).text(), "second");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms(0750));
  EXPECT_EQ(file_count(), 2);
}

TEST_F(Files, AFailedWriteLeavesTheOldFile) {
  write_file(path_, "old");
  rlimit limit = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit small{.rlim_cur = 1 << 20, .rlim_max = limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THROW(write_file(path_, std::string(2 << 20, 'x')), InputError);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  EXPECT_EQ(Source::read(path_).text(), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, AnOpenDescriptorIsWrittenToAndNotReplaced) {
  write_file(path_, "log: ");
  const int log = open(path_.c_str(), O_WRONLY | O_APPEND);
  write_file("/dev/fd/" + std::to_string(log), "more");
  close(log);
  EXPECT_EQ(Source::read(path_).text(), "log: more");
}

TEST_F(Files, ErrorsNameTheFileAndTheCause) {
  EXPECT_THAT([&] { Source::read(path_); },
              ThrowsMessage<InputError>(path_ + ": cannot read: No such file or directory"));
  EXPECT_THAT([&] { Source::read(folder_); }, ThrowsMessage<InputError>(HasSubstr("Is a directory")));
  EXPECT_THAT([&] { write_file(folder_, ""); }, ThrowsMessage<InputError>(HasSubstr("Is a directory")));
  write_file(path_, "");
  fs::resize_file(path_, kMaxFileBytes + 1);
  EXPECT_THAT([&] { Source::read(path_); }, ThrowsMessage<InputError>(HasSubstr("limit of 1024 MiB")));
}

TEST(Perfetto, HasASliceForEachOpAndATrackForRunsThatOverlap) {
  const Schedule schedule = schedule_of(graph_of("A=2 B C"), "0: run A; record a; 5: wait a; run B; any C");
  const JsonDocument trace(Source("", to_perfetto(schedule)));
  std::vector<std::string> slices;
  for (const JsonValue event : trace.root().at("traceEvents").items()) {
    if (event.at("ph").string() != "X") continue;
    slices.push_back((testing::Message() << event.at("name").string() << " on " << event.at("tid").uint32() << " at "
                                         << std::lround(10 * event.at("ts").number())
                                         << (event.find("bind_id") ? " linked" : ""))
                         .GetString());
  }
  EXPECT_THAT(slices, ElementsAre("A on 1 at 0", "record a on 1 at 38 linked", "wait a on 2 at 38 linked",
                                  "B on 2 at 50", "C on 3 at 50"));
  EXPECT_THROW(to_perfetto(schedule_of(Graph(), "0: await never")), InputError);
}

Schedule with_hostile_name() {
  GraphBuilder builder;
  builder.add_kernel("*/ \"\n#error x\\");
  return {.graph = std::move(builder).build(), .ops = {Op::run(0, 0)}};
}

TEST(Promela, ANameCannotLeaveItsComment) {
  EXPECT_THAT(to_promela(with_hostile_name()), HasSubstr("/* ops[0]: run _/ ___error x_ */"));
}

TEST(HipProgram, ANameCannotLeaveItsString) {
  const std::string program = to_hip(with_hostile_name(), {.about = "first\\\n#error y"});
  EXPECT_THAT(program, HasSubstr(R"({"*/ \"\\n#error x\\", true})"));
  EXPECT_THAT(program, HasSubstr("// first\\.\n// #error y\n"));
}

TEST(HipProgram, AGraphKeepsItsOrderAndGetsEachEdgeOnce) {
  const std::string program = to_hip(graph_of("A B:memset G{g} A>G A>B A>G"), {.slow_node = 0});
  EXPECT_THAT(program, HasSubstr(R"(
  add_kernel(graph, 0);  // "A"
  add_memset(graph, 1);  // "B"
  add_child(graph, 2, build_graph_4());  // "G"
  add_edge(graph, 0, 2);  // "A" -> "G"
  add_edge(graph, 0, 1);  // "A" -> "B"
  return graph;)"));
  EXPECT_THAT(program, HasSubstr("kSlow = {\n    0,\n}"));
  EXPECT_THAT(program, Not(HasSubstr("add_host")));
}

TEST(HipProgram, EachKernelIsSlowInTurnByDefault) {
  const std::string program =
      to_hip(schedule_of(graph_of("A>B C:memcpy"), "0: run A; record a; 1: wait a; run B; run C"));
  EXPECT_THAT(program, HasSubstr("kSlow = {\n    kEntry, 0, 1,\n}"));
  EXPECT_THAT(program, HasSubstr("CHECK(hipStreamWaitEvent(stream_1, events[0], 0));"));
}

TEST(Convert, SaysWhichFormsNeedASchedule) {
  EXPECT_THAT([] { convert({}, "promela"); }, ThrowsMessage<InputError>(HasSubstr("needs a schedule")));
  EXPECT_THAT([] { convert({}, "yaml"); }, ThrowsMessage<InputError>(HasSubstr("json, dot, perfetto, promela, hip")));
}

}  // namespace
}  // namespace fenceline
