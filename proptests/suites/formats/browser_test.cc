// The pages as headless Chromium shows them. Needs Debian's chromium. The screenshots are kept as the test's outputs.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <png.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.h"
#include "model/checker.h"
#include "model/notation.h"
#include "proptests/generators.h"
#include "proptests/suites/formats/shell.h"
#include "report/page.h"
#include "report/view.h"
#include "sched/levels.h"
#include "sched/segmented.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr uint32_t kFault = 0xcf222e;
constexpr uint32_t kWitness = 0x8250df;
constexpr uint32_t kRedundant = 0xd4690a;
constexpr uint32_t kSecondStream = 0xb4e0a8;

class Shown {
 public:
  Shown(const std::string& name, const std::string& html, int height = 1000) {
    const char* outputs = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR");
    const std::string folder = outputs != nullptr ? outputs : testing::TempDir();
    write_file(folder + "/" + name + ".html", html);
    dom_ = shell(
        folder,
        fmt::format(
            "HOME='{0}' TMPDIR=/tmp chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
            "--hide-scrollbars --window-size=1200,{2} --screenshot={1}.png --dump-dom {1}.html",
            testing::TempDir(), name, height));
    png_image image{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&image, (folder + "/" + name + ".png").c_str()) == 0)
      throw std::runtime_error(image.message);
    image.format = PNG_FORMAT_BGRA;
    width_ = image.width;
    pixels_.resize(size_t{image.width} * image.height);
    if (png_image_finish_read(&image, nullptr, pixels_.data(), 0, nullptr) == 0)
      throw std::runtime_error(image.message);
  }

  // As the browser has parsed it.
  const std::string& dom() const { return dom_; }

  // How many pixels have exactly this colour, from row `top` down.
  size_t area(uint32_t colour, size_t top = 0) const {
    return std::count(pixels_.begin() + top * width_, pixels_.end(), 0xff000000 | colour);
  }

 private:
  std::string dom_;
  size_t width_;
  std::vector<uint32_t> pixels_;
};

std::string page_of(const std::string& title, const Report& report) {
  const Segments segments = find_segments(report.subject().graph.flat());
  return view_html({.title = title, .report = report, .segments = segments, .levels = find_levels(segments)});
}

// The wait for k comes too late, and the second wait for v is not needed. This one is docs/images/view.png.
TEST(View, MarksTheFaultTheWitnessAndTheRedundantWait) {
  const Graph graph = graph_of(
      "load:memcpy=6 q=8 k=5 v=4 scores=7 softmax=3 mix=6 norm=2 log:host=3 store:memcpy=4 "
      "load>q>scores load>k>scores load>v>mix scores>softmax>mix>norm>store norm>log");
  const Report faulty = check(schedule_of(
      graph,
      "0: run load; record loaded; run q; 1: wait loaded; run k; record k; 2: wait loaded; run v; record v; "
      "0: run scores; run softmax; wait k; wait v; run mix; run norm; record normed; run store; "
      "1: wait v; wait normed; run log; record logged; 0: wait logged"));
  ASSERT_EQ(findings_text(faulty), "unordered k>scores");
  const Shown fault("fault", page_of("attention.json", faulty), /*height=*/970);
  EXPECT_GT(fault.area(kFault), 1000);
  EXPECT_GT(fault.area(kWitness), 500);
  EXPECT_GT(fault.area(kSecondStream), 3000);
  EXPECT_THAT(fault.dom(), HasSubstr("<title>k\nkernel, 5 us, device 0\nsegment"));

  const Shown clean("clean", page_of("attention.json", check(schedule_segmented(graph, {}))));
  EXPECT_EQ(clean.area(kFault), 0);
  EXPECT_EQ(clean.area(kWitness), 0);
  EXPECT_GT(fault.area(kRedundant), clean.area(kRedundant) + 10);
}

TEST(View, OpensAtTheFindingAmongFifteenHundredNodes) {
  const Schedule right = schedule_segmented(family_graph(Family::kSeriesParallel, 1500), {});
  OpId wait = right.ops.size() * 3 / 4;
  while (right.ops[wait].kind != OpKind::kWait) ++wait;
  const Report report = check(without_ops(right, std::vector{wait}));
  ASSERT_EQ(report.verdict, Verdict::kFault);
  const Shown page("large", page_of("large", report), /*height=*/1400);
  EXPECT_THAT(page.dom(), HasSubstr("id=\"n1499\""));
  EXPECT_GT(page.area(kFault, /*top=*/100), 600);
  EXPECT_GT(page.area(kWitness), 300);
}

TEST(View, ANameStaysText) {
  const std::string name = "</script></title></svg>\"><img src=x>";
  GraphBuilder builder;
  builder.add_node({.id = name, .label = name, .writes = {name}});
  builder.add_node({.id = "</script>", .reads = {name}});
  const Schedule schedule{.graph = std::move(builder).build(),
                          .ops = {Op::run(0, 0), Op::wait(1, 0), Op::run(1, 1)},
                          .event_names = {name}};
  const Shown page("names", page_of(name, check(schedule)));
  EXPECT_THAT(page.dom(), Not(HasSubstr("<img")));
  EXPECT_THAT(page.dom(), HasSubstr(">&lt;/script&gt;</text>"));
  EXPECT_GT(page.area(kSecondStream), 1000);
}

TEST(Page, DrawsBarsInProportion) {
  const BarPlot plot{
      "Makespan (us)", {{"slow", 300, 80.0, Tone::kBad}, {"fast", 100, 80.0, Tone::kGood}}, "lower bound"};
  const Shown page("plots", page_html({.title = "compare", .sections = {{.heading = "graph.dot", .plots = {plot}}}}));
  EXPECT_NEAR(static_cast<double>(page.area(kFault)) / page.area(0x1a7f37), 3, 0.2);
}

}  // namespace
}  // namespace fenceline
