// DAGBench workflows: {"task_graph": {"tasks": [{"name", "cost"}], "dependencies": [{"source", "target"}]}}.
#pragma once

#include "formats/document.h"
#include "formats/json/reader.h"

namespace fenceline {

// The files state no unit. Their measured costs are milliseconds, so all are read as that.
Document document_from_dagbench(JsonValue task_graph);

}  // namespace fenceline
