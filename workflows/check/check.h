// The jobs on one file: judging it, and scheduling its graph.
#pragma once

#include <optional>
#include <string>

#include "formats/document.h"
#include "model/finding.h"
#include "workflows/policies/policies.h"

namespace fenceline {

// With a policy, its schedule of the document's graph, on one launch and on two. Without, one launch of the document's
// own ops. Either way the document's doubts count.
Report judge_document(Document document, const std::optional<std::string>& policy, const Setup& setup);

// Replaces the document's ops with the policy's, and adds the doubts that they bring. Returns the plan's notes.
// Throws PolicyFailure or Undecided.
std::vector<std::string> schedule_document(Document& document, const std::string& policy, const Setup& setup);

}  // namespace fenceline
