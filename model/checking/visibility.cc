#include "model/checking/visibility.h"

namespace fenceline::checking {

bool tracks_visibility(const Schedule& schedule) {
  return (schedule.release != Scope::kSystem || schedule.acquire != Scope::kSystem) &&
         schedule.graph.flat().buffer_count() > 0;
}

DeviceId cache_of(const Program& program, NodeId node) {
  if (node == kExit) return kHostThread;
  const NodeKind kind = program.flat().kind(node);
  const bool is_off_the_gpu = kind != NodeKind::kKernel && !is_gpu(program.device(program.place(node).lane));
  return kind == NodeKind::kHost || is_off_the_gpu ? kHostThread : program.flat().device(node);
}

Route route_between(const Program& program, NodeId writer, NodeId reader) {
  const DeviceId from = cache_of(program, writer);
  const DeviceId to = cache_of(program, reader);
  const Scope scope = from == to ? Scope::kDevice : Scope::kSystem;
  Route route;
  if (is_gpu(from) && program.schedule().release < scope) route.push_back({OpKind::kFence, scope, from});
  if (is_gpu(to) && program.schedule().acquire < scope) route.push_back({OpKind::kAcquire, scope, to});
  return route;
}

}  // namespace fenceline::checking
