// Every command, with its options and its help.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <ranges>

#include "base/text.h"
#include "cli/commands.h"
#include "formats/convert.h"
#include "hip_backend/virtual_gpu/architectures.h"
#include "sched/streams.h"

namespace fenceline {
namespace {

constexpr const char* kVersion = "fenceline 0.1.0";
constexpr const char* kExitStatus =
    "Exit status: 0 holds, 1 fault or regression found, 2 bad usage or input, 3 could not decide.";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", kVersion);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->enable_footer_formatting(false);
    app_.footer(std::string("Examples:\n"
                            "  fenceline fuzz                              test the default policy on random graphs\n"
                            "  fenceline fuzz --policy hip --kinds kernel  find a real fault of ROCm, with no GPU\n"
                            "  fenceline check graph.dot --policy fast     judge one schedule\n"
                            "  fenceline COMMAND --help                    a command's options and examples\n\n") +
                kExitStatus);
    add_file_commands();
    add_fuzz();
    add_compare();
    add_gate();
    add_lists();
    for (const auto& [command, run] : commands_) add_common_options(*command);
  }

  Exit run(int argc, const char* const* argv) {
    refuse_unknown_command(argc > 1 ? argv[1] : "-");
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return Exit::kHolds;
    } catch (const CLI::ParseError& error) {
      const std::string command = app_.get_subcommands().empty() ? "" : app_.get_subcommands()[0]->get_name() + " ";
      throw InputError(printable(error.what()) + "; see `fenceline " + command + "--help`");
    }
    for (const auto& [command, run] : commands_) {
      if (!command->parsed()) continue;
      arguments_.require_output_folders();
      // These three write a graph or a schedule, which may well replace the one that they read.
      if (run != run_schedule && run != run_prune && run != run_convert) arguments_.refuse_to_overwrite_inputs();
      return run(arguments_);
    }
    std::cerr << app_.help();
    return Exit::kBadInput;
  }

 private:
  using Run = Exit (*)(const Arguments&);

  CLI::App& add(const std::string& name, const std::string& summary, Run run,
                std::initializer_list<const char*> examples) {
    CLI::App* command = app_.add_subcommand(name, summary);
    std::string footer = "Examples:\n";
    for (const char* example : examples) footer += std::string("  fenceline ") + example + "\n";
    command->footer(footer + "\n" + kExitStatus);
    commands_.emplace_back(command, run);
    return *command;
  }

  void refuse_unknown_command(std::string_view word) const {
    std::vector<std::string_view> names;
    names.reserve(commands_.size());
    for (const auto& [command, run] : commands_) names.emplace_back(command->get_name());
    if (word.starts_with('-') || std::ranges::contains(names, word)) return;
    const std::optional<std::string_view> meant = meant_word(word, names);
    throw InputError("unknown command " + in_quotes(word) +
                     (meant ? " (did you mean " + std::string(*meant) + "?)" : "") + "; see `fenceline --help`");
  }

  static CLI::Option* option(CLI::App& command, const char* name, const char* value, auto& field, const char* help) {
    return command.add_option(name, field, help)->option_text(value);
  }

  // One value each time that it is given, so that it does not swallow the files after it.
  static CLI::Option* repeated(CLI::App& command, const char* name, const char* value, std::vector<std::string>& field,
                               const char* help) {
    return option(command, name, value, field, help)->allow_extra_args(false);
  }

  static CLI::Validator between(uint64_t low, uint64_t high) { return CLI::Range(low, high); }

  void add_common_options(CLI::App& command) {
    Arguments& to = arguments_;
    command.option_defaults()->group("COMMON OPTIONS");
    command.add_flag("--json", to.json, "Write the result as JSON");
    option(command, "-o,--output", "FILE", to.output, "Write the result to FILE, not to standard output");
    const auto take_streams = [&to](const std::vector<std::string>& values) {
      for (const std::string& value : values) {
        if (value == "any") {
          to.takes_any_streams = true;
        } else if (!between(1, kMaxStreams)(value).empty() || to.streams) {
          throw CLI::ValidationError("--streams",
                                     fmt::format("takes one number from 1 to {}, or any, not {}", kMaxStreams, value));
        } else {
          CLI::detail::lexical_cast(value, to.streams.emplace());
        }
      }
    };
    command
        .add_option_function<std::vector<std::string>>(
            "--streams", take_streams,
            "Streams that a policy may use on each device (4; fuzz and gate sweep 1 to 256). With any, it may use more")
        ->option_text("N|any")
        ->allow_extra_args(false);
    option(command, "--timing", "h100|ideal|FILE", to.timing, "The constants of the timing model (h100)");
    option(command, "-j,--jobs", "N", to.jobs, "Threads (all cores; compare: 1). No result depends on it")
        ->check(between(1, 1024));
    option(command, "--runtime", "VERSION|PATH", to.runtime, "The HIP runtime (the pinned ROCm)");
    option(command, "--device", "gfx90a|gfx942|gfx1100", to.device, "What the virtual GPU passes for (gfx90a)")
        ->check(CLI::IsMember(virtual_gpu::kArchitectures | std::views::transform(&virtual_gpu::Architecture::name) |
                              std::ranges::to<std::vector<std::string>>()));
    option(command, "--on", "sim|virtual|gpu", to.on,
           "Where schedules run: on the simulator alone, or also through HIP on the virtual or a real GPU "
           "(sim; fuzz: virtual)")
        ->check(CLI::IsMember({"sim", "virtual", "gpu"}));
    repeated(command, "--set", "NAME=VALUE", to.settings, "An environment setting of the policy's runtime; repeatable");
    option(command, "--timeout", "TIME", to.timeout,
           "When an answer counts as a hang (exec: 10s, more on large graphs; HIP: 30s)");
  }

  void add_input(CLI::App& command, const char* name, const char* help) {
    option(command, name, " ", arguments_.file, help)->required();
  }

  void add_policy(CLI::App& command, const char* help = "A built-in policy, hip, or exec:COMMAND (segmented)") {
    option(command, "--policy", "P", arguments_.policy, help);
  }

  void add_file_commands() {
    constexpr const char* kGraph = "A graph in any known format, or - for standard input";
    constexpr const char* kEither = "A schedule or a graph in any known format, or - for standard input";
    CLI::App& schedule = add("schedule", "Print a policy's schedule of a graph as JSON", run_schedule,
                             {"schedule graph.dot --policy fast --streams 2 -o schedule.json",
                              "schedule graph.json --policy hip --runtime 7.2.4"});
    add_input(schedule, "GRAPH", kGraph);
    add_policy(schedule);

    CLI::App& check = add("check", "Judge a schedule, or a policy on a graph, for every possible timing", run_check,
                          {"check schedule.json", "check graph.dot --policy hip --json",
                           "check graph.dot --policy segmented --on virtual"});
    add_input(check, "FILE", kEither);
    add_policy(check, "Judge this policy on the file's graph (segmented, if the file has no ops)");
    check.add_flag("--gdb", arguments_.gdb, "First run the HIP runtime on this case under gdb")->option_text(" ");

    CLI::App& prune = add("prune", "Print a graph as JSON without its redundant edges", run_prune,
                          {"prune graph.dot -o pruned.json", "prune graph.json --depth 10"});
    add_input(prune, "GRAPH", kGraph);
    option(prune, "--depth", "D", arguments_.depth, "Use AdaptiveCpp's rule at this depth instead of exact pruning");

    CLI::App& convert = add("convert", "Write a graph or a schedule in another form", run_convert,
                            {"convert cuda_dump.dot --to json", "convert schedule.json --to hip -o repro.cpp",
                             "convert graph.dot --policy fast --to perfetto -o trace.json"});
    add_input(convert, "FILE", kEither);
    option(convert, "--to", "json|dot|perfetto|promela|hip", arguments_.to, "The form to write")
        ->required()
        ->check(CLI::IsMember(std::vector<std::string>(kForms.begin(), kForms.end())));
    add_policy(convert, "Convert this policy's schedule of the graph (segmented, for a form that needs one)");

    CLI::App& view = add("view", "Write one self-contained HTML page of a graph and its schedule", run_view,
                         {"view schedule.json -o page.html", "view graph.dot --policy hip -o page.html"});
    add_input(view, "FILE", kEither);
    add_policy(view, "Show this policy's schedule of the graph (segmented, if the file has no ops)");
  }

  // Returns --merge.
  CLI::Option* add_case_options(CLI::App& command, const char* cases_help, const char* nodes_help) {
    Arguments& to = arguments_;
    option(command, "--seed", "S", to.seed, "Decides all the random graphs (1)");
    option(command, "--cases", "N", to.cases, cases_help);
    option(command, "--kinds", "K,...", to.kinds,
           "What graphs may hold: kernel, memcpy, memset, host, empty, child, event_record, event_wait, alloc, free, "
           "disabled, buffers, devices, conflicts or all (all that the policy handles; exec: kernel)");
    option(command, "--max-nodes", "N", to.max_nodes, nodes_help)->check(between(0, kMaxGeneratedNodes));
    CLI::Option* shard = option(command, "--shard", "I/N", to.shard,
                                "Do only this share of the cases; with --json, for a later --merge");
    return option(command, "--merge", "FILE...", to.merge,
                  "Take the cases' results from the shards of this same command")
        ->excludes(shard);
  }

  void add_fuzz() {
    Arguments& to = arguments_;
    CLI::App& fuzz =
        add("fuzz", "Test a policy on random graphs, and shrink each kind of failure", run_fuzz,
            {"fuzz", "fuzz --policy hip --kinds kernel --out failures",
             "fuzz --policy 'exec:python3 scheduler.py' --time 10m",
             "fuzz --policy rocm-7.2 --against hip --runtime 7.2.4", "fuzz --policy lean --exhaustive 5 --on sim",
             "fuzz --shard 0/2 --json -o 0.json", "fuzz --merge 0.json 1.json"});
    add_policy(fuzz);
    option(fuzz, "--against", "Q", to.against, "Report only where the two policies differ, in streams or in order");
    option(fuzz, "--against-runtime", "VERSION|PATH", to.against_runtime, "The same, against another HIP runtime");
    CLI::Option* merge = add_case_options(fuzz, "How many graphs (2000, or as many as fit in --time)",
                                          "The largest graph (300, and 3000 for a few)");
    option(fuzz, "--min-nodes", "N", to.min_nodes, "The smallest graph (0)")->check(between(0, kMaxGeneratedNodes));
    option(fuzz, "--case", "I", to.only_case, "Replay just this case of the run")->excludes(merge, "--shard");
    CLI::Option* exhaustive =
        option(fuzz, "--exhaustive", "N", to.exhaustive, "Run every DAG of up to N kernels, in every node order")
            ->check(between(0, kMaxExhaustiveNodes))
            ->excludes("--cases", "--min-nodes", "--max-nodes");
    fuzz.add_flag("--parents-first", to.parents_first, "With --exhaustive: only orders that create parents first")
        ->option_text(" ")
        ->needs(exhaustive);
    option(fuzz, "--time", "TIME", to.time, "Stop after this long, as in 30s or 10m");
    option(fuzz, "--out", "DIR", to.out_directory, "Keep each failure as a graph, a schedule and a HIP program");
  }

  void add_compare() {
    Arguments& to = arguments_;
    CLI::App& compare = add("compare", "Show policies side by side", run_compare,
                            {"compare graph.dot --policy segmented --policy fast --policy hip",
                             "compare examples/graphs/*.dot --csv -o table.csv --html plots.html"});
    option(compare, "GRAPH", "...", to.files, "Graphs in any known format")->required();
    repeated(compare, "--policy", "P", to.policies, "A policy to include; repeatable (all built-in ones)");
    compare.add_flag("--csv", to.csv, "Write the result as CSV");
    option(compare, "--html", "FILE", to.html, "Also write a page with plots");
    add("calibrate", "Measure the timing constants of this machine's GPU, for --timing", run_calibrate,
        {"calibrate -o timing.json"});
  }

  void add_gate() {
    Arguments& to = arguments_;
    CLI::App& gate =
        add("gate", "Fail if a policy has a new fault, or costs more, than a baseline recorded", run_gate,
            {"gate --policy exec:./scheduler --baseline gate.json --update model.dot",
             "gate --policy exec:./scheduler --baseline gate.json --junit gate.xml",
             "gate --policy hip --runtime build/lib/libamdhip64.so --baseline gate.json --tolerance waits=10"});
    option(gate, "GRAPH", "...", to.files, "Your own graphs, beside the seeded ones (those that the baseline names)");
    add_policy(gate);
    option(gate, "--baseline", "FILE", to.baseline,
           "The baseline, which also keeps the options that it was written with")
        ->required();
    CLI::Option* update =
        gate.add_flag("--update", to.update, "Write the baseline instead of checking against it")->option_text(" ");
    repeated(gate, "--tolerance", "[METRIC=]PERCENT", to.tolerances,
             "How much worse makespan, waits, streams, records or syncs may get on any one graph; repeatable (5)");
    option(gate, "--against", "Q", to.against, "The policy as it was, to shrink regressions against");
    option(gate, "--against-runtime", "VERSION|PATH", to.against_runtime, "The same, for the HIP runtime as it was");
    add_case_options(gate, "How many seeded graphs (2000)", "The largest seeded graph (as for fuzz)");
    option(gate, "--junit", "FILE", to.junit, "Also write JUnit XML");
    option(gate, "--markdown", "FILE", to.markdown, "Also write Markdown");
    option(gate, "--html", "FILE", to.html, "Also write a page with plots");
    update->excludes("--shard", "--merge", "--against", "--against-runtime", "--junit", "--markdown", "--html");
  }

  void add_lists() {
    add("policies", "List the policies and the settings that each reads", run_policies,
        {"policies", "policies --json"});
    CLI::App& runtimes = add("runtimes", "List the HIP runtimes, or fetch one into the user's cache", run_runtimes,
                             {"runtimes", "runtimes fetch 7.2.4"});
    option(runtimes, "ACTION", "fetch", arguments_.action, "Unpack a runtime; nothing is installed")
        ->check(CLI::IsMember({"fetch"}));
    option(runtimes, "VERSION", " ", arguments_.version,
           "The one to fetch; sid or experimental takes the one that Debian has there");
  }

  CLI::App app_{
      "Decides, for every possible timing, whether a GPU graph scheduler keeps the order that its graph asks for.",
      "fenceline"};
  Arguments arguments_;
  std::vector<std::pair<CLI::App*, Run>> commands_;
};

}  // namespace

Exit run_command_line(int argc, const char* const* argv) { return CommandLine().run(argc, argv); }

}  // namespace fenceline
