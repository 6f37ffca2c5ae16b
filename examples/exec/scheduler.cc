// A scheduler as a program of its own, which uses nothing of fenceline:
//
//     fenceline fuzz --policy exec:bazel-bin/examples/exec/scheduler
//
// Each line in is a graph, and each line out its schedule:
//
//     {"nodes": [{"id": "A", "cost_us": 1}, {"id": "B", "cost_us": 1}], "edges": [["A", "B"]], "streams": 4}
//     {"launch_stream": 0, "ops": [{"stream": 0, "record": "entry"}, {"stream": 0, "run": "A"}, ...]}
//
// With --forget-join it has a fault, to show what a finding looks like.
#include <simdjson.h>

#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace {

struct Task {
  // As JSON, without its quotes. Empty for the start or the end of a child graph, which run nothing.
  std::string path;
  std::vector<size_t> parents;
  std::vector<size_t> children;
  size_t unmet = 0;
  size_t device = 0;
  size_t stream = 0;
};

void add_edge(std::vector<Task>& tasks, size_t from, size_t to) {
  tasks[from].children.push_back(to);
  tasks[to].parents.push_back(from);
  ++tasks[to].unmet;
}

// A child node becomes a start, its own nodes and an end. Those go by their path, as in "G/A", and may each be on
// another device.
void read_tasks(simdjson::dom::element graph, const std::string& prefix, size_t device, std::vector<Task>& tasks) {
  std::map<std::string_view, std::pair<size_t, size_t>> first_and_last;
  for (const simdjson::dom::element node : graph["nodes"]) {
    const std::string id = simdjson::minify(node["id"]);
    const std::string path = prefix + id.substr(1, id.size() - 2);
    const size_t its_device = node["device"].error() == simdjson::SUCCESS ? size_t{node["device"]} : device;
    const bool is_child = node["graph"].error() == simdjson::SUCCESS;
    const size_t first = tasks.size();
    tasks.push_back({.path = is_child ? "" : path, .device = its_device});
    if (is_child) {
      read_tasks(node["graph"], path + "/", its_device, tasks);
      const size_t last = tasks.size();
      tasks.push_back({.device = its_device});
      for (size_t inner = first + 1; inner < last; ++inner) {
        if (tasks[inner].parents.empty()) add_edge(tasks, first, inner);
      }
      for (size_t inner = first; inner < last; ++inner) {
        if (tasks[inner].children.empty()) add_edge(tasks, inner, last);
      }
    }
    first_and_last[node["id"]] = {first, tasks.size() - 1};
  }
  for (const simdjson::dom::element edge : graph["edges"]) {
    add_edge(tasks, first_and_last.at(edge.at(0)).second, first_and_last.at(edge.at(1)).first);
  }
}

std::string schedule(std::vector<Task> tasks, size_t streams, bool joins) {
  std::string ops = R"({"stream": 0, "record": "entry"})";
  const auto add = [&](size_t stream, const std::string& op) {
    ops += R"(, {"stream": )" + std::to_string(stream) + ", " + op + "}";
  };
  const auto event = [](size_t task) { return "\"e" + std::to_string(task) + '"'; };

  // Nodes come in creation order, which need not put parents first.
  std::vector<size_t> order;
  for (size_t index = 0; index < tasks.size(); ++index) {
    if (tasks[index].parents.empty()) order.push_back(index);
  }
  std::map<size_t, size_t> last_on;
  for (size_t position = 0, turn = 0; position < order.size(); ++position) {
    const size_t index = order[position];
    Task& task = tasks[index];
    // A first child stays on its parent's stream. Other nodes take the streams in turn.
    const bool follows = !task.parents.empty() && tasks[task.parents[0]].children[0] == index;
    // Each device has streams of its own.
    task.stream = task.device * streams + (follows ? tasks[task.parents[0]].stream : turn++) % streams;

    if (task.parents.empty() && task.stream != 0) add(task.stream, R"("wait": ["entry"])");
    for (const size_t parent : task.parents) {
      if (tasks[parent].stream != task.stream) add(task.stream, R"("wait": [)" + event(parent) + "]");
    }
    if (!task.path.empty()) add(task.stream, R"("run": ")" + task.path + '"');
    add(task.stream, R"("record": )" + event(index));
    last_on[task.stream] = index;
    for (const size_t child : task.children) {
      if (--tasks[child].unmet == 0) order.push_back(child);
    }
  }
  for (const auto [stream, last] : last_on) {
    if (stream != 0 && joins) add(0, R"("wait": [)" + event(last) + "]");
  }
  return R"({"launch_stream": 0, "ops": [)" + ops + "]}";
}

}  // namespace

int main(int argc, char** argv) {
  const bool joins = argc < 2 || std::string_view(argv[1]) != "--forget-join";
  simdjson::dom::parser parser;
  for (std::string line; std::getline(std::cin, line);) {
    const simdjson::dom::element graph = parser.parse(line);
    std::vector<Task> tasks;
    read_tasks(graph, /*prefix=*/"", /*device=*/0, tasks);
    // The flush matters: fenceline waits for each answer before it asks again.
    std::cout << schedule(tasks, graph["streams"], joins) << '\n' << std::flush;
  }
}
