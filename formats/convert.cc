#include "formats/convert.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "formats/dot/dot.h"
#include "formats/exporters/hip_program.h"
#include "formats/exporters/perfetto.h"
#include "formats/exporters/promela.h"
#include "formats/json/json.h"

namespace fenceline {

std::string convert(const Document& document, std::string_view form, const Timing& timing) {
  const std::string name = lower_case(form);
  const Schedule& schedule = document.schedule;
  if (name == "json") return to_json(document);
  if (name == "dot") return to_dot(schedule, document.doubts);
  if (name == "hip") return document.has_ops ? to_hip(schedule) : to_hip(document.graph());
  if (name != "perfetto" && name != "promela") {
    throw InputError(fmt::format("unknown form {}: expected one of {}", in_quotes(form), fmt::join(kForms, ", ")));
  }
  if (!document.has_ops)
    throw InputError(fmt::format("{} needs a schedule, and this is a graph: name a --policy", name));
  return name == "perfetto" ? to_perfetto(schedule, timing) : to_promela(schedule);
}

}  // namespace fenceline
