// The pinned runtime, but it hangs on a graph with an empty node if the variable HANG is set.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

extern "C" int hipGraphAddEmptyNode(void* node, void* graph, void* after, size_t count) {
  if (getenv("HANG") != nullptr) pause();
  return reinterpret_cast<decltype(&hipGraphAddEmptyNode)>(dlsym(RTLD_NEXT, __func__))(node, graph, after, count);
}
