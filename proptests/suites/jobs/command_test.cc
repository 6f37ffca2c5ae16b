#include "proptests/suites/jobs/command_test.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <fstream>

namespace fenceline {

namespace fs = std::filesystem;

JsonValue Ran::json() const {
  if (!parsed) parsed = std::make_shared<JsonDocument>(Source("output", out));
  return parsed->root();
}

std::ostream& operator<<(std::ostream& out, const Ran& ran) {
  return out << "exit status " << ran.status << "\n" << ran.out.substr(0, 4000) << ran.err;
}

CommandTest::CommandTest()
    : folder_(fs::path(testing::TempDir()) / testing::UnitTest::GetInstance()->current_test_info()->name()) {
  fs::remove_all(folder_);
  fs::create_directories(folder_);
}

Ran CommandTest::sh(const std::string& line) const {
  write(".line", fmt::format("export ROOT='{}'\nPATH=$ROOT:$PATH\ncd '{}'\n{}\n", fs::current_path().string(),
                             folder_.string(), line));
  const std::string command = fmt::format("bash '{0}/.line' >'{0}/.out' 2>'{0}/.err' </dev/null", folder_.string());
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): a shell is what is wanted.
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

void CommandTest::write(const std::string& name, std::string_view text) const { std::ofstream(folder_ / name) << text; }

std::string CommandTest::read(const std::string& name) const { return Source::read(folder_ / name).text(); }

bool CommandTest::has_runtime(const std::string& version) const {
  return sh("fenceline runtimes --json | grep -F '\"" + version + "\"' | grep -F '\"available\": true'").status == 0;
}

std::string CommandTest::flawed(std::initializer_list<Flaw> flaws) {
  std::string option = "--policy 'exec:" + (fs::current_path() / "proptests/suites/jobs/flawed_scheduler").string();
  for (const Flaw flaw : flaws) option += fmt::format(" {}", static_cast<int>(flaw));
  return option + "'";
}

std::set<std::string> findings_in(JsonValue object) {
  std::set<std::string> findings;
  for (const JsonValue finding : object.at("findings").items()) {
    std::string text(finding.at("kind").string());
    if (finding.find("before"))
      text += fmt::format(" {}>{}", finding.at("before").string(), finding.at("after").string());
    findings.insert(text);
  }
  return findings;
}

std::vector<std::string> causes_in(JsonValue result) {
  std::vector<std::string> causes;
  for (const JsonValue failure : result.at("failures").items()) causes.emplace_back(failure.at("cause").string());
  return causes;
}

}  // namespace fenceline
