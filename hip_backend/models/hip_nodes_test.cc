#include "hip_backend/models/hip_nodes.h"

#include <gtest/gtest.h>

#include "model/notation.h"

namespace fenceline {
namespace {

// In the order of flat ids: the outermost nodes, and then each child's end marker and contents.
std::string kinds_of(std::string_view graph) {
  std::string text;
  for (const NodeKind kind : HipNodes(graph_of(graph)).kinds)
    text.append(text.empty() ? "" : " ").append(to_string(kind));
  return text;
}

TEST(HipNodes, KeepTheirKinds) { EXPECT_EQ(kinds_of("K H:host G{C:memcpy}"), "kernel host child empty memcpy"); }

TEST(HipNodes, OnlyOutermostKernelsCopiesAndFillsCanBeDisabled) {
  EXPECT_EQ(kinds_of("K:disabled C:memcpy:disabled S:memset:disabled H:host:disabled"), "kernel memcpy memset empty");
  EXPECT_EQ(kinds_of("G{K:disabled}"), "child empty empty");
  EXPECT_EQ(kinds_of("G:disabled{K}"), "empty empty empty");
}

TEST(HipNodes, AllocsAndFreesAreOutermostOnly) {
  EXPECT_EQ(kinds_of("G{M:alloc!x>F:free!x}"), "child empty empty empty");
}

TEST(HipNodes, AFreeNeedsALiveAllocThatWasMadeBeforeIt) {
  EXPECT_EQ(kinds_of("M:alloc!x F:free!x Again:free!x Other:free!y"), "alloc free empty empty");
  EXPECT_EQ(kinds_of("F:free!x M:alloc!x M>F"), "empty alloc");
}

TEST(HipNodes, AFreeReturnsTheBlockOfItsBuffer) {
  const HipNodes nodes(graph_of("X:alloc!x U:alloc Y:alloc!y FX:free!x FY:free!y FU:free"));
  EXPECT_EQ(nodes.freed_allocs, (std::map<NodeId, NodeId>{{3, 0}, {4, 2}, {5, 1}}));
}

}  // namespace
}  // namespace fenceline
