"""Finds the mutants of a C++ source, and writes them all into it, each behind a switch of mutant_switch.h.

This is no C++ parser. It leans on clang-format's layout, in which only a binary operator has a space on both sides.
Where it guesses wrong, the mutant does not compile and mutate.py drops it.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

TOKEN = re.compile(
    r"""(?P<ignored> //.* | /\*[\s\S]*?\*/ | ^\#.* )
      | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])+' | \d[\w.']* | \w+
      | <=> | <<=? | >>=? | && | \|\| | :: | -> | \+\+ | -- | [-+*/%&|^<>=!]= | \S""",
    re.VERBOSE | re.MULTILINE,
)
# Invariants, and what the compiler evaluates.
UNTOUCHED = {"invariant", "static_assert", "using", "requires"}
CONSTANT = re.compile(r"\s*(static |inline )?constexpr [^(]*=")
TYPE_OR_NAMESPACE = re.compile(r"\s*(struct|class|union|enum|namespace)\b")
DECLARATION = re.compile(r"(const|constexpr|static|auto|struct|using)\b|[\w:]+(<.*>)?[\w:]*[&*]* \w", re.DOTALL)
CONTROL = {"if", "else", "for", "while", "do", "switch", "case", "default", "try", "catch", "return", "throw"}
OPENERS = {"(", "[", "{"}
CLOSERS = {")", "]", "}"}
# What binds more loosely than `||`, and so ends its operands.
LOOSEST = {";", ",", "?", ":", "return", "else", "=", "+=", "-=", "*=", "/=", "|=", "&=", "^="}
OPERAND_ENDS = {"||": LOOSEST | {"||"}, "&&": LOOSEST | {"||", "&&"}}
MOVED_BOUNDARY = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


@dataclass(frozen=True)
class Mutant:
    """Puts `prefix` and `suffix` round the text from `start` to `end`. In `prefix`, "#" is the mutant's number."""

    path: str
    line: int
    column: int
    change: str
    start: int
    end: int
    prefix: str
    suffix: str = ""
    replaces_text: bool = False

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.change}"


class Source:
    """One file as tokens. A position `at`, `first` or `last` counts tokens, and a range includes both its ends."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = text.split("\n")
        self.tokens = [token for token in TOKEN.finditer(text) if not token["ignored"]]
        self.words = [token[0] for token in self.tokens]
        self.partner: dict[int, int] = {}
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word in OPENERS:
                opened.append(at)
            elif word in CLOSERS:
                self.partner[at] = opened.pop()
                self.partner[self.partner[at]] = at

    def mutants(self) -> list[Mutant]:
        found = {*self.deleted_statements(), *self.forced_conditions(), *self.changed_operators()}
        untouched = list(self.untouched_text())
        kept = [mutant for mutant in found if not any(mutant.start in text for text in untouched)]
        return sorted(kept, key=lambda mutant: (mutant.start, mutant.change))

    def untouched_text(self) -> Iterator[range]:
        for at, word in enumerate(self.words):
            if word in UNTOUCHED or (word == "constexpr" and CONSTANT.match(self.line_text(at))):
                yield range(self.tokens[at].start(), self.tokens[self.words.index(";", at)].end())

    def deleted_statements(self) -> Iterator[Mutant]:
        for at, word in enumerate(self.words):
            if word != "{" or TYPE_OR_NAMESPACE.match(self.line_text(at)):
                continue
            for first, last in self.statements(at):
                if self.words[first] not in CONTROL and not DECLARATION.match(self.quote(first, last)):
                    yield self.mutant(first, last, "deleted", "if (mutant::is_live(#)) {} else ")

    def statements(self, block: int) -> Iterator[tuple[int, int]]:
        """Those that end in a semicolon. The one statement under an `if` is left to its forced condition."""
        first = block + 1
        for at in self.outermost(block + 1, self.partner[block] - 1):
            word = self.words[at]
            if word == ";":
                yield first, at
                first = at + 1
            elif word == "(" and at == first + 1 and self.words[first] in {"for", "while"}:
                first = self.partner[at] + 1
            elif word == "{" and (at == first or self.words[first] in CONTROL - {"return", "throw"}):
                if self.words[self.partner[at] + 1] not in {";", ",", ")"}:
                    first = self.partner[at] + 1
            elif word == ":" and self.words[first] in {"case", "default"}:
                first = at + 1

    def forced_conditions(self) -> Iterator[Mutant]:
        forced: dict[tuple[int, int], list[str]] = {}
        for at, word in enumerate(self.words):
            if word == "if" and self.words[at + 1] == "(":
                last = self.partner[at + 1] - 1
                first = self.operand_end(last + 1, -1, {";"})
                if all(self.words[each] != "=" for each in self.outermost(first, last)):
                    forced[first, last] = ["true", "false"]
            elif word == "?":
                forced[self.operand_end(at, -1, LOOSEST), at - 1] = ["true", "false"]
            elif word in OPERAND_ENDS and self.is_binary(at):
                # The value that takes the operand out. The other would force the whole condition.
                neutral = ["true" if word == "&&" else "false"]
                forced[self.operand_end(at, -1, OPERAND_ENDS[word]), at - 1] = neutral
                forced[at + 1, self.operand_end(at, +1, OPERAND_ENDS[word])] = neutral
        for at, word in enumerate(self.words):
            if word in {"==", "!="} and self.is_binary(at):
                first, last = (self.operand_end(at, step, OPERAND_ENDS["&&"]) for step in (-1, +1))
                forced.setdefault((first, last), ["true", "false"])
        for (first, last), values in forced.items():
            for value in values:
                yield self.mutant(first, last, f"-> {value}", f"mutant::force(#, {value}, static_cast<bool>(", "))")

    def changed_operators(self) -> Iterator[Mutant]:
        for at, word in enumerate(self.words):
            if word in MOVED_BOUNDARY and self.is_binary(at):
                boundary = f"<= mutant::Boundary{{#, {int('<' in word)}, {int('=' in word)}}} <="
                yield self.mutant(at, at, f"-> `{MOVED_BOUNDARY[word]}`", boundary, replaces_text=True)
            elif word == "1" and self.words[at - 1] in {"+", "-"} and self.is_binary(at - 1):
                plus_one = f"{self.words[at - 1]} mutant::one(#)"
                yield self.mutant(at - 1, at, "dropped", plus_one, replaces_text=True)
            elif word in {"min", "max"} and self.words[at - 2] == "std" and self.words[at + 1] == "(":
                if self.words[at + 2] != "{":
                    other = "max" if word == "min" else "min"
                    yield self.mutant(at - 2, at + 1, f"-> {other}", f"mutant::{word}(#, ", replaces_text=True)

    def operand_end(self, operator: int, step: int, ends: set[str]) -> int:
        """The far end of the operand to the left (`step` is -1) or to the right (+1) of an operator."""
        inward, outward = (OPENERS, CLOSERS) if step > 0 else (CLOSERS, OPENERS)
        at = operator + step
        while self.words[at] not in ends | outward and not self.ends_header_or_block(at):
            at = (self.partner[at] if self.words[at] in inward else at) + step
        return at - step

    def ends_header_or_block(self, at: int) -> bool:
        if self.words[at] == ")":
            return self.words[self.partner[at] - 1] in {"if", "for", "while"}
        return self.words[at] == "}" and self.line_text(at).strip() == "}"

    def outermost(self, first: int, last: int) -> Iterator[int]:
        """Steps over what is in brackets."""
        while first <= last:
            yield first
            first = (self.partner[first] if self.words[first] in OPENERS else first) + 1

    def is_binary(self, at: int) -> bool:
        start, end = self.tokens[at].span()
        is_qualifier = self.words[at + 1] == "{"  # As in `Graph build() && {`.
        return self.text[start - 1].isspace() and self.text[end].isspace() and not is_qualifier

    def line_number(self, at: int) -> int:
        return self.text.count("\n", 0, self.tokens[at].start()) + 1

    def line_text(self, at: int) -> str:
        return self.lines[self.line_number(at) - 1]

    def quote(self, first: int, last: int) -> str:
        return " ".join(self.text[self.tokens[first].start() : self.tokens[last].end()].split())

    def mutant(
        self, first: int, last: int, change: str, prefix: str, suffix: str = "", replaces_text: bool = False
    ) -> Mutant:
        start, end = self.tokens[first].start(), self.tokens[last].end()
        column = start - self.text.rfind("\n", 0, start)
        change = f"`{self.quote(first, last)}` {change}"
        return Mutant(self.path, self.line_number(first), column, change, start, end, prefix, suffix, replaces_text)


def instrumented(text: str, numbers: Mapping[Mutant, int]) -> str:
    """`text` with the given mutants in it. Every line keeps its number."""
    # Each is a position, a rank among the edits there, new text, and where the old text goes on. At one position,
    # suffixes come first and then the prefixes from the widest in.
    edits: list[tuple[int, int, str, int]] = []
    for mutant, number in numbers.items():
        resume = mutant.end if mutant.replaces_text else mutant.start
        edits.append((mutant.start, len(text) - mutant.end, mutant.prefix.replace("#", str(number)), resume))
        edits.append((mutant.end, -1, mutant.suffix, mutant.end))
    parts: list[str] = []
    done = 0
    for position, _, new_text, resume in sorted(edits):
        parts += [text[done:position], new_text]
        done = resume
    return "".join(parts) + text[done:]
