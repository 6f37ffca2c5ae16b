// Prints the traces that a runtime gives for one launch of a native graph and for two, as trace/testdata/ has them:
//
//     ./bazelw run //hip_backend:save_traces -- 6.3.3 'A>B A>C'
#include <iostream>

#include "hip_backend/calls/graph_calls.h"
#include "hip_backend/protocol/worker_client.h"
#include "hip_backend/trace/trace_file.h"
#include "model/notation.h"

int main(int argc, char** argv) try {
  using namespace fenceline;
  if (argc < 3 || argc % 2 == 0) throw InputError("usage: save_traces RUNTIME GRAPH [VARIABLE VALUE]...");
  HipOptions options{.runtime = argv[1]};
  for (int index = 3; index < argc; index += 2) options.settings[argv[index]] = argv[index + 1];
  hip::WorkerClient worker(options);
  std::cout << hip::to_json(worker.trace(hip::graph_calls(graph_of(argv[2]), worker.target(), /*launches=*/{{1, 2}})));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
