#include "formats/read.h"

#include "formats/json.h"
#include "formats/text.h"

namespace fenceline {

Document read_document(Source source) {
  if (trimmed(source.text()).empty()) source.fail("the file is empty");
  const JsonDocument json(std::move(source));
  return document_from_json(json.root());
}

}  // namespace fenceline
