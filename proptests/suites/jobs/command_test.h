// Runs the real program as a user's shell would, in an empty folder of the test's own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "formats/json/json.h"
#include "proptests/suites/jobs/broken_schedulers.h"

namespace fenceline {

struct Ran {
  int status;
  std::string out;
  std::string err;
  mutable std::shared_ptr<JsonDocument> parsed;

  // Of standard output. Valid as long as this is.
  JsonValue json() const;
};
std::ostream& operator<<(std::ostream& out, const Ran& ran);

MATCHER_P(Exits, status, "") { return arg.status == status; }
MATCHER_P2(Prints, status, text, "") { return arg.status == status && arg.out.contains(text); }
MATCHER_P2(Complains, status, text, "") { return arg.status == status && arg.out.empty() && arg.err.contains(text); }

class CommandTest : public testing::Test {
 protected:
  CommandTest();

  // A line of bash. `fenceline` is on PATH, and $ROOT is the repository.
  Ran sh(const std::string& line) const;
  void write(const std::string& name, std::string_view text) const;
  std::string read(const std::string& name) const;
  bool has_runtime(const std::string& version) const;

  // As in "--policy 'exec:/path/flawed_scheduler 5 7'".
  static std::string flawed(std::initializer_list<Flaw> flaws);

 private:
  std::filesystem::path folder_;
};

// Each finding as in "unordered A>B" or "crash".
std::set<std::string> findings_in(JsonValue object);
// Of `fuzz --json`.
std::vector<std::string> causes_in(JsonValue result);

}  // namespace fenceline
