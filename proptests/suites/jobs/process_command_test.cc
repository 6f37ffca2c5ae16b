// The program among other processes: its children, its signals, its descriptors and its environment.
#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "base/process.h"
#include "hip_backend/hip_backend.h"
#include "model/notation.h"
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::string kHangingRuntime = "proptests/suites/jobs/libhanging.so";

class Processes : public CommandTest {
 protected:
  Processes() {
    write("children", R"sh(grep -ls "^PPid:.$1$" /proc/[0-9]*/status | cut -d/ -f3)sh");
    write("pair.dot", "digraph { a -> b }");
    write("empty.dot", "digraph { e [kind=empty] }");
    // The pinned runtime loses one of these edges.
    write("race.dot", "digraph { a b c d e R; R -> b; R -> e; R -> d; R -> a; R -> c }");
  }

  // Starts `command`, sends it `signals` once the shell test `is_ready` holds, and prints its exit status and those of
  // its descendants that still run.
  Ran survivors(const std::string& command, const std::string& is_ready, const std::string& signals) const {
    return sh(fmt::format(R"(
      below() {{ for child in $(sh children $1); do echo $child; below $child; done; }}
      running() {{ for pid; do grep -qs '^State:.[^Z]' /proc/$pid/status && echo $pid; done; }}
      soon() {{ for _ in {{1..400}}; do eval "$1" && return; sleep 0.05; done; false; }}
      rm -f started
      # With job control, a background job does not ignore SIGINT.
      set -m; {} >/dev/null & top=$!; set +m
      soon '{}' || echo "never ready"
      all=$(below $top)
      for signal in {}; do kill -$signal $top; sleep 0.1; done
      wait $top; echo "status $?"
      soon '[[ -z $(running $all) ]]' || {{ echo "left" $(running $all); kill -KILL $(running $all); }})",
                          command, is_ready, signals));
  }
};

const std::string kStubbornPolicy = R"( --policy 'exec:trap "" INT TERM HUP; sleep 77 & touch started; wait')";

TEST_F(Processes, NoSignalLeavesAChildOrAGrandchild) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGKILL}) {
    EXPECT_EQ(survivors("fenceline check pair.dot" + kStubbornPolicy, "[[ -e started ]]", std::to_string(signal)).out,
              fmt::format("status {}\n", 128 + signal));
  }
}

TEST_F(Processes, NorDoesTheSecondSignalOfAFuzzRun) {
  EXPECT_THAT(survivors("fenceline fuzz --on sim" + kStubbornPolicy, "[[ -e started ]]", "INT INT").out,
              testing::MatchesRegex("status [0-9]+\n"));
}

TEST_F(Processes, NoSignalLeavesABusyWorker) {
  const std::string command = "fenceline check empty.dot --policy hip --timeout 77 --set HANG=1 --runtime $ROOT/";
  // The worker and the copy of it that serves, for long enough to be the ones that hang.
  const std::string is_busy = "all=$(below $top); sleep 1; (( $(running $all | wc -l) >= 2 ))";
  EXPECT_EQ(survivors(command + kHangingRuntime, is_busy, "TERM").out, "status 143\n");
}

TEST_F(Processes, NoSignalLeavesAPackageClient) {
  write("micromamba", "#!/bin/sh\nsleep 77 & touch started; wait\n");
  sh("chmod +x micromamba");
  EXPECT_EQ(
      survivors("XDG_CACHE_HOME=$PWD PATH=$PWD:$PATH fenceline runtimes fetch 6.1.0", "[[ -e started ]]", "TERM").out,
      "status 143\n");
}

TEST_F(Processes, AFloodOfErrorsIsNotStored) {
  // The scheduler itself reports how much its standard error holds.
  write("policy", "exec 3>&2; yes debugging | head -c 50000000 >&2; echo holds $(stat -Lc %s /dev/fd/3) >&2");
  EXPECT_THAT(sh("fenceline check pair.dot --policy 'exec:bash policy'"), Prints(1, "ended with: holds 0"));
}

TEST_F(Processes, AFloodOfOutputIsCutShort) {
  EXPECT_THAT(sh("fenceline check pair.dot --policy 'exec:cat /dev/zero'"), Prints(1, "more than 64 MiB"));
  EXPECT_THAT([] { output_of({{"head", "-c", "100M", "/dev/zero"}}); }, ThrowsMessage<Undecided>(HasSubstr("64 MiB")));
}

TEST_F(Processes, AFloodFromAGrandchildDoesNotHideACrash) {
  EXPECT_THAT(sh("fenceline check pair.dot --policy 'exec:yes 3>&1 >&2 & exit 7'"), Prints(1, "exited with status 7"));
}

TEST_F(Processes, UnusableStandardDescriptorsChangeNoExitStatus) {
  // Each has something to say on standard error.
  for (const auto& [command, status] : {std::pair("check pair.dot --on virtual --set unread=1", 0),
                                        {"check race.dot --policy rocm-6.3 --set unread=1", 1},
                                        {"check absent.dot", 2},
                                        {"check pair.dot --policy hip --runtime /absent", 3}}) {
    for (const char* redirection : {"2>/dev/full", "2>&-", ">&-", "<&-", "<&- >&- 2>&-", "2>&9"}) {
      // Descriptor 9 is a pipe that nobody reads.
      EXPECT_THAT(sh(fmt::format("exec 9> >(:); wait $!; fenceline {} {}", command, redirection)), Exits(status))
          << command << " " << redirection;
    }
  }
  EXPECT_THAT(sh("fenceline check - <&-"), Complains(2, "cannot read"));
  EXPECT_THAT(sh("fenceline check pair.dot >/dev/full"), Complains(2, "cannot write"));
}

TEST_F(Processes, NoFileOfOursTakesAClosedDescriptorsPlace) {
  sh("fenceline check pair.dot --policy 'exec:readlink /proc/$PPID/fd/[012] >held' <&- >&- 2>&-");
  EXPECT_EQ(read("held"), "/dev/null\n/dev/null\n/dev/null\n");
}

TEST_F(Processes, SignalsThatTheCallerIgnoresStillWork) {
  EXPECT_THAT(sh("trap '' CHLD; exec fenceline check pair.dot --policy 'exec:exit 7'"), Prints(1, "status 7"));
}

TEST_F(Processes, TheCallersVariablesDoNotReachTheRuntime) {
  const std::string check = " fenceline check race.dot --policy hip";
  const Ran plain = sh(check);
  ASSERT_THAT(plain, Prints(1, "unordered"));
  for (const char* variable :
       {"GPU_FLUSH_ON_EXECUTION=1", "DEBUG_HIP_FORCE_GRAPH_QUEUES=1", "ROC_CPU_WAIT_FOR_SIGNAL=1",
        "HIP_VISIBLE_DEVICES=-1", "AMD_LOG_LEVEL=4", "FENCELINE_PRINT_PACKETS=1"}) {
    EXPECT_EQ(sh(variable + check).out, plain.out) << variable;
  }
  EXPECT_THAT(sh(check + " --set DEBUG_HIP_FORCE_GRAPH_QUEUES=1"), Exits(0));
  EXPECT_THAT(sh("HANG=1 fenceline check empty.dot --timeout 5 --policy hip --runtime $ROOT/" + kHangingRuntime),
              Exits(0));
}

TEST_F(Processes, TheWorkerInheritsOnlyWhatItsRuntimeNeeds) {
  // A scheduler is the worker's sibling, so it can look at both environments.
  write("spy", R"(for pid in $(sh children $PPID); do
                    tr '\0' '\n' </proc/$pid/environ >$([[ $pid == $$ ]] && echo scheduler || echo worker)
                  done)");
  const std::string check =
      "LD_PRELOAD= LD_AUDIT= LD_LIBRARY_PATH=/mine UNHEARD_OF=1 UBSAN_OPTIONS=verbosity=0 "
      "fenceline check pair.dot --policy 'exec:. ./spy' --on virtual";
  sh(check);
  EXPECT_THAT(read("scheduler"), HasSubstr("UNHEARD_OF=1"));
  EXPECT_THAT(read("worker"), AllOf(HasSubstr("UBSAN_OPTIONS="), Not(HasSubstr("LD_")), Not(HasSubstr("UNHEARD_OF"))));
  sh(check + " --runtime $ROOT/" + kHangingRuntime);
  EXPECT_THAT(read("worker"), AllOf(HasSubstr("LD_LIBRARY_PATH=/mine"), Not(HasSubstr("LD_PRELOAD"))));
}

TEST_F(Processes, TheLogsCanBeTurnedOn) {
  const std::string check = " fenceline check pair.dot --policy hip";
  EXPECT_THAT(sh("AMD_LOG_LEVEL=3" + check).err, HasSubstr("hipGraphLaunch"));
  EXPECT_THAT(sh(check + " --set AMD_LOG_LEVEL=3").err, HasSubstr("hipGraphLaunch"));
  EXPECT_THAT(sh("FENCELINE_PRINT_PACKETS=1" + check).err, HasSubstr("@entry"));
}

TEST_F(Processes, NoOtherRuntimeStandsInForAnAbsentOne) {
  EXPECT_THAT(sh("ROCM_PATH=/nonexistent fenceline check pair.dot --on gpu"), Complains(3, "no ROCm at /nonexistent"));
}

class Cutoff : public testing::Test {
 protected:
  ~Cutoff() override { set_cutoff(std::nullopt); }
};

TEST_F(Cutoff, EndsAWaitThatIsUnderWayAndAnyLaterOne) {
  LineProcess silent({{"sleep", "77"}});
  LineProcess echo({{"cat"}});
  set_cutoff(steady_clock::now() + 1h);
  EXPECT_EQ(echo.ask("early", 30s), "early");
  const std::jthread interrupter([] {
    std::this_thread::sleep_for(100ms);
    set_cutoff(steady_clock::now());
  });
  EXPECT_THROW(silent.ask("", 30s), CutOff);
  EXPECT_THROW(echo.ask("late", 30s), CutOff);
}

TEST_F(Cutoff, LeavesNoChildTimeToLinger) {
  set_cutoff(steady_clock::now());
  const auto start = steady_clock::now();
  // Each would get half a second.
  for (int child = 0; child < 20; ++child) const LineProcess deaf({{"sleep", "77"}});
  EXPECT_LT(steady_clock::now() - start, 5s);
}

TEST_F(Cutoff, LeavesARuntimeUsable) {
  const auto policy = make_hip_policy({.runtime = kHangingRuntime, .settings = {{"HANG", "1"}}});
  set_cutoff(steady_clock::now() + 200ms);
  EXPECT_THROW(policy->plan(graph_of("E:empty"), {}), CutOff);
  EXPECT_THROW(policy->plan(graph_of("A"), {}), CutOff);
  set_cutoff(std::nullopt);
  EXPECT_GT(policy->plan(graph_of("A"), {}).packets, 0);
}

TEST(Patience, RunsOutOnlyAfterAHangHasHadTheWholeTimeOut) {
  Patience answered(30s, /*hurries_after_a_hang=*/true);
  answered.note_answer(/*bytes=*/1, 100ms);
  answered.note_answer(/*bytes=*/1, 1ms);
  EXPECT_EQ(answered.timeout(/*bytes=*/1), 30s);
  answered.note_hang();
  EXPECT_EQ(answered.timeout(/*bytes=*/1), 450ms);
  EXPECT_EQ(answered.timeout(/*bytes=*/2), 1650ms);

  Patience silent(30s, /*hurries_after_a_hang=*/true);
  Patience endless(30s, /*hurries_after_a_hang=*/false);
  for (int hang = 0; hang < 3; ++hang) {
    EXPECT_EQ(silent.timeout(/*bytes=*/1), 30s);
    silent.note_hang();
    endless.note_hang();
  }
  EXPECT_EQ(silent.timeout(/*bytes=*/1), 50ms);
  EXPECT_EQ(endless.timeout(/*bytes=*/1), 30s);
}

TEST(Patience, ARuntimeThatAlwaysHangsIsHurriedIfThatIsAskedFor) {
  for (const bool hurries : {false, true}) {
    const auto policy = make_hip_policy(
        {.runtime = kHangingRuntime, .timeout = 500ms, .hurries_after_a_hang = hurries, .settings = {{"HANG", "1"}}});
    for (int graph = 0; graph < 4; ++graph) {
      EXPECT_THAT(
          [&] { policy->plan(graph_of("E:empty"), {}); },
          ThrowsMessage<PolicyFailure>(HasSubstr(hurries && graph == 3 ? "hung for 0.05 s" : "hung for 0.5 s")));
    }
  }
}

}  // namespace
}  // namespace fenceline
