// Makes Graph a Boost.Graph graph, without copying: bidirectional, with a vertex list and a vertex index.
//
//     boost::topological_sort(graph, std::back_inserter(reversed));
//
// A vertex is a NodeId and an edge is an Edge. A repeated edge shows once. Include this from source files only, since
// Boost.Graph is slow to compile.
#pragma once

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/property_map.hpp>
#include <utility>

#include "model/graph.h"

namespace fenceline {

struct EdgeFrom {
  NodeId from = kNoNode;
  Edge operator()(NodeId to) const { return {from, to}; }
};

struct EdgeTo {
  NodeId to = kNoNode;
  Edge operator()(NodeId from) const { return {from, to}; }
};

}  // namespace fenceline

template <>
struct boost::graph_traits<fenceline::Graph> {
  struct traversal_category : bidirectional_graph_tag, adjacency_graph_tag, vertex_list_graph_tag {};
  using directed_category = bidirectional_tag;
  using edge_parallel_category = disallow_parallel_edge_tag;
  using vertex_descriptor = fenceline::NodeId;
  using edge_descriptor = fenceline::Edge;
  using vertex_iterator = counting_iterator<fenceline::NodeId>;
  using adjacency_iterator = const fenceline::NodeId*;
  using out_edge_iterator = transform_iterator<fenceline::EdgeFrom, adjacency_iterator>;
  using in_edge_iterator = transform_iterator<fenceline::EdgeTo, adjacency_iterator>;
  using edge_iterator = void;
  using vertices_size_type = uint32_t;
  using edges_size_type = uint32_t;
  using degree_size_type = uint32_t;

  static vertex_descriptor null_vertex() { return fenceline::kNoNode; }
};

template <>
struct boost::property_map<fenceline::Graph, boost::vertex_index_t> {
  using type = typed_identity_property_map<fenceline::NodeId>;
  using const_type = type;
};

namespace fenceline {

using BoostTraits = boost::graph_traits<Graph>;

// For boost::transitive_reduction, which looks for a type in the graph's class and not in its traits.
struct WithNestedTypes : Graph {
  using out_edge_iterator = BoostTraits::out_edge_iterator;
};

inline uint32_t num_vertices(const Graph& graph) { return graph.size(); }
inline auto vertices(const Graph& graph) {
  return std::pair(BoostTraits::vertex_iterator(0), BoostTraits::vertex_iterator(graph.size()));
}

inline NodeId source(Edge edge, const Graph& /*graph*/) { return edge.from; }
inline NodeId target(Edge edge, const Graph& /*graph*/) { return edge.to; }

inline uint32_t out_degree(NodeId node, const Graph& graph) { return graph.successors(node).size(); }
inline uint32_t in_degree(NodeId node, const Graph& graph) { return graph.predecessors(node).size(); }
inline uint32_t degree(NodeId node, const Graph& graph) { return in_degree(node, graph) + out_degree(node, graph); }

inline auto adjacent_vertices(NodeId node, const Graph& graph) {
  const NodeId* first = graph.successors(node).data();
  return std::pair(first, first + out_degree(node, graph));
}

inline auto out_edges(NodeId node, const Graph& graph) {
  const auto [first, last] = adjacent_vertices(node, graph);
  return std::pair(BoostTraits::out_edge_iterator(first, {node}), BoostTraits::out_edge_iterator(last, {node}));
}

inline auto in_edges(NodeId node, const Graph& graph) {
  const NodeId* first = graph.predecessors(node).data();
  const NodeId* last = first + in_degree(node, graph);
  return std::pair(BoostTraits::in_edge_iterator(first, {node}), BoostTraits::in_edge_iterator(last, {node}));
}

inline boost::typed_identity_property_map<NodeId> get(boost::vertex_index_t /*property*/, const Graph& /*graph*/) {
  return {};
}
inline NodeId get(boost::vertex_index_t /*property*/, const Graph& /*graph*/, NodeId node) { return node; }

}  // namespace fenceline

template <>
struct boost::graph_traits<fenceline::WithNestedTypes> : boost::graph_traits<fenceline::Graph> {};

template <>
struct boost::property_map<fenceline::WithNestedTypes, boost::vertex_index_t>
    : boost::property_map<fenceline::Graph, boost::vertex_index_t> {};
