#include "formats/dot/tokens.h"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "formats/limits.h"

namespace fenceline::dot {
namespace {

// A token's type is one of these, or else the punctuation mark that it is.
constexpr char kEnd = '\0';
constexpr char kWord = 'w';
constexpr char kString = 's';
constexpr char kArrow = 'a';

struct Token {
  char type = kEnd;
  // Without quotes.
  std::string_view text;
  size_t offset = 0;
  // Between square brackets.
  bool in_attributes = false;

  bool is_id() const { return type == kWord || type == kString; }
  bool is_keyword(std::string_view keyword) const {
    return type == kWord && text.size() == keyword.size() && lower_case(text) == keyword;
  }
  bool names(std::string_view name) const { return is_id() && !in_attributes && text == name; }
};

// Shows each token between its neighbours.
class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), text_(source.text()) { next = read(); }

  bool advance() {
    previous = std::exchange(current, next);
    next = read();
    return current.type != kEnd;
  }

  Token previous;
  Token current;
  Token next;

 private:
  static bool is_word_part(char c) {
    return static_cast<signed char>(c) < 0 || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
           c == '_' || c == '.';
  }

  void require_short(std::string_view token) const {
    if (token.size() <= kMaxDotTokenBytes) return;
    source_.fail_at(
        token.data() - text_.data(),
        fmt::format("over the limit of {} KiB in one word, string or comment line", kMaxDotTokenBytes >> 10));
  }

  void skip_comment(std::string_view comment) {
    for (const auto line : std::views::split(comment, '\n')) require_short(std::string_view(line));
    at_ += comment.size();
  }

  void skip_blanks_and_comments() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      if (rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t' || rest[0] == '\r') {
        ++at_;
      } else if (rest[0] == '#' || rest.starts_with("//")) {
        skip_comment(rest.substr(0, rest.find('\n')));
      } else if (rest.starts_with("/*")) {
        const size_t end = rest.find("*/", 2);
        if (end == std::string_view::npos) source_.fail_at(at_, "this comment is not closed");
        skip_comment(rest.substr(0, end + 2));
      } else {
        return;
      }
    }
  }

  void skip_string(size_t start) {
    const bool is_html = text_[start] == '<';
    for (size_t open = 1; open > 0; ++at_) {
      if (at_ >= text_.size()) source_.fail_at(start, "this string is not closed");
      if (text_[at_] == (is_html ? '>' : '"')) {
        --open;
      } else if (text_[at_] == (is_html ? '<' : '\\')) {
        ++(is_html ? open : at_);
      }
    }
  }

  Token read() {
    skip_blanks_and_comments();
    if (at_ == text_.size()) return {.offset = at_};
    const size_t start = at_++;
    Token token{.type = text_[start], .offset = start};
    if (token.type == '"' || token.type == '<') {
      skip_string(start);
      token = {kString, text_.substr(start + 1, at_ - start - 2), start};
    } else if (token.type == '-' && at_ < text_.size() && (text_[at_] == '>' || text_[at_] == '-')) {
      ++at_;
      token.type = kArrow;
    } else if (token.type == '-' || is_word_part(token.type)) {
      while (at_ < text_.size() && is_word_part(text_[at_])) ++at_;
      token = {kWord, text_.substr(start, at_ - start), start};
    } else if (!std::string_view("{}[];,:=+").contains(token.type)) {
      source_.fail_at(start, fmt::format("DOT allows {} only inside quotes", in_quotes(text_.substr(start, 1))));
    }
    require_short(token.text);
    if (token.type == '[' || token.type == ']') in_attributes_ = token.type == '[';
    token.in_attributes = in_attributes_;
    return token;
  }

  const Source& source_;
  std::string_view text_;
  size_t at_ = 0;
  bool in_attributes_ = false;
};

// libcgraph can be made to take gigabytes by a few kilobytes of text: `{a b c} -> {d e f}` multiplies, and a default is
// copied to every later node. No bound on the text alone both stops that and lets real dumps through, so this counts
// what libcgraph would build. It counts from above: a node that is named twice in a subgraph counts twice.
class LimitCheck {
 public:
  explicit LimitCheck(const Source& source) : source_(source), lexer_(source) {}

  void run() {
    size_t pieces = 0;
    while (lexer_.advance()) {
      const Token& token = lexer_.current;
      pieces = token.type == '+' ? pieces + 1 : token.type == kString ? pieces : 0;
      require(pieces, kMaxDotChain, "strings joined by '+'");
      if (token.type == '=') {
        attribute_ = lexer_.previous.text;
        attribute_bytes_ = 0;
      } else if (lexer_.previous.type == '=' || lexer_.previous.type == '+') {
        see_value(token);
      } else if (token.is_id() && lexer_.next.type == '=') {
        longest_defaults_.try_emplace(token.text);
        require(longest_defaults_.size(), kMaxDotAttributeNames, "different attribute names");
        require_few_subgraph_attributes();
      } else if (!token.in_attributes) {
        see(token);
      }
    }
  }

 private:
  struct Block {
    std::string_view name;
    size_t members = 0;
    // The nodes on each side of the latest arrow.
    size_t tails = 0;
    size_t heads = 0;
    size_t arrows = 0;
    // The nodes and edges of the statement.
    size_t objects = 0;
    // What comes next belongs to the same statement.
    bool continued = false;
  };

  void require(size_t count, size_t limit, std::string_view what) const {
    if (count > limit) source_.fail_at(lexer_.current.offset, fmt::format("over the limit of {} {}", limit, what));
  }

  void require_few_subgraph_attributes() const {
    require(subgraphs_ * longest_defaults_.size(), kMaxDotSubgraphAttributes, "subgraphs times attribute names");
  }

  void add_copies(size_t count, size_t bytes) {
    require(copied_bytes_ += count * bytes, kMaxDotCopiedBytes,
            "bytes of attributes that are copied to many nodes or edges");
  }

  // A value, or one more piece of it. Outside brackets it is a subgraph's own, and a default for those inside.
  void see_value(const Token& value) {
    constexpr size_t kBytesPerAssignment = 64;
    attribute_bytes_ += value.text.size();
    if (value.in_attributes && !sets_defaults_) {
      add_copies(std::max<size_t>(blocks_.back().objects, 1) - 1, value.text.size() + kBytesPerAssignment);
    } else if (size_t& longest = longest_defaults_[attribute_]; attribute_bytes_ > longest) {
      default_bytes_ += attribute_bytes_ - longest;
      longest = attribute_bytes_;
    }
  }

  void add_operand(size_t nodes) {
    Block& block = blocks_.back();
    if (!std::exchange(block.continued, false)) block.tails = block.heads = block.arrows = block.objects = 0;
    block.members = std::min(block.members + nodes, kMaxDotEdges);
    block.heads += nodes;
    require(edges_ += block.tails * nodes, kMaxDotEdges, "edges");
    const size_t objects = std::max<size_t>(block.tails, 1) * nodes;
    block.objects += objects;
    add_copies(objects, default_bytes_);
  }

  void see(const Token& token) {
    Block& block = blocks_.back();
    if (token.type == kArrow || token.type == ',') block.continued = true;
    if (token.type == kArrow) {
      block.tails = std::exchange(block.heads, 0);
      require(++block.arrows, kMaxDotChain, "arrows in one statement");
    } else if (token.type == '{') {
      // A subgraph that is opened again still has its members.
      const std::string_view name = std::exchange(subgraph_name_, {});
      blocks_.push_back({.name = name, .members = name.empty() ? 0 : members_[name]});
      require(blocks_.size() - 2, kMaxDotNesting, "nested subgraphs");
      require(subgraphs_++, kMaxDotSubgraphs, "subgraphs");
      require_few_subgraph_attributes();
      add_copies(1, default_bytes_);
    } else if (token.type == '}' && blocks_.size() > 1) {
      const size_t members = members_[block.name] = block.members;
      sets_defaults_ = false;
      blocks_.pop_back();
      add_operand(members);
      // libcgraph would stop here, and the rest would be lost.
      if (blocks_.size() == 1 && lexer_.next.type != kEnd) {
        source_.fail_at(lexer_.next.offset, "more text follows the graph: a file holds one");
      }
    } else if (token.is_id() && lexer_.previous.is_keyword("subgraph")) {
      subgraph_name_ = token.text;
    } else if (token.is_id() && !token.is_keyword("subgraph") && lexer_.previous.type != ':') {
      sets_defaults_ = token.is_keyword("node") || token.is_keyword("edge") || token.is_keyword("graph");
      add_operand(1);
    }
  }

  const Source& source_;
  Lexer lexer_;
  std::vector<Block> blocks_{1};
  // By attribute name, and their sum.
  std::map<std::string_view, size_t> longest_defaults_;
  size_t default_bytes_ = 0;
  size_t copied_bytes_ = 0;
  bool sets_defaults_ = false;
  // The attribute whose value is being read.
  std::string_view attribute_;
  size_t attribute_bytes_ = 0;
  std::map<std::string_view, size_t> members_;
  std::string_view subgraph_name_;
  size_t edges_ = 0;
  size_t subgraphs_ = 0;
};

bool starts_declaration(const Lexer& lexer) {
  return lexer.current.is_id() && lexer.next.type == '[' && lexer.previous.type != kArrow;
}

}  // namespace

void check_limits(const Source& source) {
  if (source.text().size() > kMaxDotBytes) {
    source.fail(fmt::format("larger than the limit of {} MiB for DOT", kMaxDotBytes >> 20));
  }
  if (const size_t zero = source.text().find('\0'); zero != std::string::npos) source.fail_at(zero, "a zero byte");
  LimitCheck(source).run();
}

std::vector<std::string_view> declared_names(const Source& source) {
  std::vector<std::string_view> names;
  for (Lexer lexer(source); lexer.advance();) {
    if (starts_declaration(lexer)) names.push_back(lexer.current.text);
  }
  return names;
}

size_t find_node(const Source& source, std::string_view name) {
  for (Lexer lexer(source); lexer.advance();) {
    if (lexer.current.names(name)) return lexer.current.offset;
  }
  return 0;
}

size_t find_attribute(const Source& source, std::string_view node, std::string_view attribute) {
  const size_t first_mention = find_node(source, node);
  size_t found = first_mention;
  bool applies = false;
  for (Lexer lexer(source); lexer.advance();) {
    const Token& token = lexer.current;
    if (token.is_id() && !token.in_attributes) {
      applies = starts_declaration(lexer) &&
                (token.text == node || (token.is_keyword("node") && token.offset < first_mention));
    }
    if (applies && token.type == '=' && lexer.previous.text == attribute) found = lexer.next.offset;
  }
  return found;
}

size_t find_edge(const Source& source, std::string_view from, std::string_view to) {
  for (Lexer lexer(source); lexer.advance();) {
    if (lexer.current.type == kArrow && lexer.previous.names(from) && lexer.next.names(to))
      return lexer.previous.offset;
  }
  return find_node(source, from);
}

}  // namespace fenceline::dot
