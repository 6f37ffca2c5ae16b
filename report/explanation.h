// A finding in words, for the terminal, for JSON and for the page alike. It is short however long the witness is.
#pragma once

#include <string>
#include <vector>

#include "report/names.h"

namespace fenceline {

struct Explanation {
  struct Part {
    // "detail", "owed by", "ops", "witness", "blocked", "cause" or "repair".
    std::string_view title;
    std::vector<std::string> lines;
  };
  std::string headline;
  std::vector<Part> parts;
};

// A step of a witness as people count them: a run that finishes at once is one.
struct Move {
  OpId op;
  std::string_view verb;
};
std::vector<Move> moves_of(const Names& names, std::span<const Step> witness);

// As in "B can start before A has finished".
std::string headline(const Names& names, const Finding& finding);
std::string repair_text(const Names& names, const Repair& repair);
// Of a finding with a misbound wait.
std::string cause_text(const Names& names, const Finding& finding);
Explanation explain(const Names& names, const Finding& finding);

// For a relaunch, what goes wrong in it.
inline FindingKind cause_of(const Finding& finding) {
  return finding.kind == FindingKind::kRelaunch ? finding.relaunch_kind : finding.kind;
}

// At most `count` findings, the first of each kind ahead of the rest, so that a common kind hides no rare one.
std::vector<const Finding*> telling_findings(const Report& report, size_t count);

// As in "FAULT: 2 unordered, 1 deadlock".
std::string verdict_line(const Report& report);

}  // namespace fenceline
