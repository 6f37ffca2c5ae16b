// The gate's result in each form that a CI system takes.
#pragma once

#include "workflows/gate/job.h"

namespace fenceline {

std::string gate_text(const GateRequest& request, const GateResult& result);
std::string gate_json(const GateRequest& request, const GateRun& run);
// A test case for each graph.
std::string gate_junit(const GateRequest& request, const GateResult& result);
std::string gate_markdown(const GateRequest& request, const GateResult& result);
std::string gate_html(const GateRequest& request, const GateResult& result);

// What --update wrote.
std::string update_text(const GateRequest& request, const GateUpdate& update);
std::string update_json(const GateRequest& request, const GateUpdate& update);

}  // namespace fenceline
