// What a runtime's maintainer does with a build of their own: start it, debug it, and compare it with the one before.
#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class OwnBuild : public CommandTest {
 protected:
  // An empty node sets off the flaws of flawed_runtime.cc.
  OwnBuild() { write("graph.dot", "digraph { a -> e; e [kind=empty] }"); }

  static std::string with_flaw(const std::string& flaw, const std::string& library = "libflawed.so") {
    return " --policy hip --runtime $ROOT/proptests/suites/hip/" + library + " --set FLAW=" + flaw;
  }
  Ran check(const std::string& options) const { return sh("fenceline check graph.dot" + options); }
};

TEST_F(OwnBuild, ACrashComesWithItsBacktraceAndAllThatWasPrinted) {
  for (const Ran& ran : {check(with_flaw("null")), check(" --json" + with_flaw("null")),
                         sh("fenceline fuzz --kinds empty --cases 30" + with_flaw("null"))}) {
    ASSERT_THAT(ran, Prints(1, "killed by signal 11"));
    EXPECT_THAT(ran.out, ContainsRegex(R"(#0 [^#]*write_through_null\(\) at [^#]*flawed_runtime.cc:[0-9]+)"));
    EXPECT_THAT(ran.out, HasSubstr("#1 hipGraphLaunch at "));
    for (const char* line : {"number 0", "number 20", "number 39"}) EXPECT_THAT(ran.out, HasSubstr(line));
  }
}

TEST_F(OwnBuild, SoDoAnAbortAHangAndAStackThatOverflows) {
  EXPECT_THAT(check(with_flaw("crash")).out, ContainsRegex("signal 6[^~]*#[0-9] hipGraphLaunch"));
  EXPECT_THAT(check(with_flaw("hang") + " --timeout 1s").out, ContainsRegex("hung for 1 s[^~]*#[0-9] hipGraphLaunch"));
  EXPECT_THAT(check(with_flaw("overflow")).out, ContainsRegex(R"(#63 [^#]*recurse\(int\))"));
}

TEST_F(OwnBuild, OneWithAddressSanitizerStartsAndItsReportIsKept) {
  EXPECT_THAT(check(with_flaw("none", "libsanitized.so")), Exits(0));
  const Ran ran = check(with_flaw("use_after_free", "libsanitized.so"));
  EXPECT_THAT(ran, Prints(1, "AddressSanitizer: heap-use-after-free"));
  EXPECT_THAT(ran.out, ContainsRegex("freed by thread[^~]*write_after_free"));
  EXPECT_THAT(check(with_flaw("use_after_free", "libsanitized.so") + " --set ASAN_OPTIONS=exitcode=42"),
              Prints(1, "exited with status 42"));
}

TEST_F(OwnBuild, GdbStopsWhereItCrashes) {
  if (sh("command -v gdb").status != 0) GTEST_SKIP() << "SKIPPED: needs gdb";
  // With HSA calls that are defined at run time, which gdb must be able to open too.
  const Ran ran =
      sh("mkdir tmp; printf 'backtrace\\nshow environment\\n' | STRAY=1 TMPDIR=$PWD/tmp timeout 120 "
         "fenceline check graph.dot --gdb" +
         with_flaw("null", "libnewer.so"));
  EXPECT_THAT(ran, Prints(1, "received signal SIGSEGV"));
  EXPECT_THAT(ran.out, ContainsRegex("#1 +0x[0-9a-f]+ in hipGraphLaunch"));
  EXPECT_THAT(ran.out, HasSubstr("FLAW=null"));
  EXPECT_THAT(ran.out, Not(HasSubstr("STRAY")));
  EXPECT_THAT(sh("ls tmp").out, Not(HasSubstr("fenceline")));
}

TEST_F(OwnBuild, OptionsOfTheVirtualGpuAreRefusedWithoutIt) {
  EXPECT_THAT(check(" --gdb"), Complains(2, "--gdb is for a runtime on the virtual GPU"));
  EXPECT_THAT(check(" --policy hip --on gpu --device gfx942"), Complains(2, "--device is for a runtime"));
  EXPECT_THAT(check(" --policy hip --device gfx1"), Complains(2, "gfx1100"));
}

TEST_F(OwnBuild, AFailureIsReplayedOnItsDevice) {
  const Ran ran = sh("fenceline fuzz --policy hip --kinds kernel --cases 300 --device gfx1100");
  EXPECT_THAT(ran, Prints(1, "replay    fenceline fuzz --policy hip --device gfx1100 "));
  EXPECT_THAT(ran.out, HasSubstr("hip (ROCm 6.3.3, gfx1100)"));
}

TEST_F(OwnBuild, ItIsComparedWithTheBuildBefore) {
  const std::string fuzz = "fenceline fuzz --against-runtime 6.3.3 --kinds empty --cases 100";
  // The faults that both have are agreement.
  EXPECT_THAT(sh(fuzz + with_flaw("none")), Prints(0, "against hip (ROCm 6.3.3)"));
  const Ran ran = sh(fuzz + with_flaw("null") + " | tee report; exit ${PIPESTATUS[0]}");
  EXPECT_THAT(ran, Prints(1, "and hip (ROCm 6.3.3) gives a schedule"));
  EXPECT_THAT(ran.out, HasSubstr("write_through_null"));
  EXPECT_THAT(sh("eval \"$(sed -n 's/^  replay //p' report | head -1)\""), Prints(1, "mismatch"));
  EXPECT_THAT(sh(fuzz + " --against lean"), Complains(2, "no other --against"));
}

TEST_F(OwnBuild, AGateShrinksAgainstTheBuildBefore) {
  const std::string before = "$ROOT/proptests/suites/hip/libnewer.so";
  const std::string gate = "fenceline gate --baseline base.json --kinds empty --cases 40";
  ASSERT_THAT(sh(gate + " --update --policy hip --runtime " + before), Exits(0));
  EXPECT_THAT(sh(gate + with_flaw("unless_newer") + " --against-runtime " + before), Prints(1, "libnewer.so), to:"));
}

TEST_F(OwnBuild, ARunSaysIfMostGraphsWentOnOneStream) {
  const std::string fuzz = "fenceline fuzz --policy hip --kinds kernel --cases 200";
  EXPECT_THAT(sh(fuzz + " --max-nodes 4").out,
              ContainsRegex("the runtime put only [0-9]+ of 200 graphs on several streams"));
  EXPECT_THAT(sh(fuzz).out, Not(HasSubstr("the runtime put only")));
}

TEST_F(OwnBuild, SoDoesAGate) {
  const std::string gate = "fenceline gate --policy hip --baseline base.json";
  ASSERT_THAT(sh(gate + " --update --kinds kernel --cases 100"), Exits(0));
  EXPECT_THAT(sh(gate).out, Not(HasSubstr("on one stream")));
  ASSERT_THAT(sh(gate + " --update --max-nodes 2"), Exits(0));
  EXPECT_THAT(sh(gate), Prints(0, "of 100 graphs on one stream"));
}

TEST_F(OwnBuild, AMissingComgrIsNamed) {
  if (!has_runtime("7.2.4")) GTEST_SKIP() << "SKIPPED: run `fenceline runtimes fetch 7.2.4` first";
  ASSERT_THAT(
      sh("mkdir lib; ln -s \"$(dirname \"$(fenceline runtimes | awk '$1 == \"7.2.4\" { print $3 }')\")\"/* lib"),
      Exits(0));
  EXPECT_THAT(check(" --policy hip --runtime lib"), Exits(0));
  sh("rm lib/libamd_comgr*");
  EXPECT_THAT(check(" --policy hip --runtime lib"), Complains(3, "libamd_comgr"));
}

// apt and dpkg-deb as scripts, with one mirror and a sid that has moved on.
class Fetching : public CommandTest {
 protected:
  Ran with_mirror(const std::string& mirror, const std::string& command) const {
    write("apt-get",
          "#!/bin/sh\ncase \"$*\" in *no-release-info*) echo " + mirror + ";; *download*) : >hip.deb;; esac\n");
    write("apt-cache", "#!/bin/sh\necho 'libamdhip64-dev | 9.1.0-2 | file:/debian sid/main amd64 Packages'\n");
    write("dpkg-deb", "#!/bin/sh\nmkdir -p $3/lib; : >$3/lib/libamdhip64.so\n");
    return sh("chmod +x apt-get apt-cache dpkg-deb; XDG_CACHE_HOME=$PWD PATH=$PWD:$PATH fenceline " + command);
  }
};

TEST_F(Fetching, OnAnotherDistributionItSaysWhatWillWork) {
  const Ran ran = with_mirror("file:/ubuntu/", "runtimes fetch 7.2.4");
  EXPECT_THAT(ran, Complains(3, "apt knows no mirror of that"));
  EXPECT_THAT(ran.err, HasSubstr("6.1.0 and 6.3.3 come from conda-forge"));
}

TEST_F(Fetching, OnceDebianHasMovedOnItsVersionCanBeTaken) {
  EXPECT_THAT(with_mirror("file:/debian/", "runtimes fetch 7.2.4"),
              Complains(3, "no longer has it; `fenceline runtimes fetch sid` takes 9.1.0"));
  EXPECT_THAT(with_mirror("file:/debian/", "runtimes fetch experimental"), Complains(3, "has no HIP runtime"));
  EXPECT_THAT(with_mirror("file:/debian/", "runtimes fetch sid"), Prints(0, "9.1.0   Debian"));
  EXPECT_THAT(with_mirror("file:/debian/", "runtimes"), Prints(0, "9.1.0/lib/libamdhip64.so"));
  EXPECT_THAT(with_mirror("file:/debian/", "fuzz --policy hip --runtime 9.1.0"),
              Complains(3, "9.1.0/lib/libamdhip64.so"));
}

}  // namespace
}  // namespace fenceline
