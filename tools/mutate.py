#!/usr/bin/env python3
"""Makes small changes to model/, one at a time, and prints those that no test notices.

All the mutants are compiled into one build of a scratch copy, and an environment variable picks the live one. A mutant
meets only the test cases in which it would make a difference, quickest first. A failure, a crash or a hang kills it.

The exit status is 0 if all were killed, 1 if some survived, and 2 if the tests do not build or pass as they are.
"""

import argparse
import hashlib
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from mutants import Mutant, Source, instrumented

ROOT = Path(__file__).resolve().parent.parent
TESTS = ["//model/...", "//proptests/suites/model/..."]
MEMORY_LIMIT_BYTES = 2 << 30
# Test cases quicker than this share a process.
QUICK_SECONDS = 0.02
KILLED, SURVIVED, UNREACHED, UNCOMPILABLE = "killed", "survived", "unreached", "uncompilable"


class SetupError(Exception):
    """No mutant can be judged."""


@dataclass
class TestProgram:
    path: Path
    environment: dict[str, str]

    def case_names(self) -> list[str]:
        listing = subprocess.run([self.path, "--gtest_list_tests"], capture_output=True, text=True, check=True).stdout
        names = []
        suite = ""
        for line in listing.splitlines():
            if line.startswith("  "):
                names.append(suite + line.split()[0])
            elif line:
                suite = line.split()[0]
        return names

    def passes(self, cases: Sequence[str], variables: dict[str, str], cpu_seconds: float) -> bool:
        def set_limits() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            # Processor time, so that a busy machine kills no mutant.
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)

        command = [str(self.path), "--gtest_fail_fast", "--gtest_filter=" + ":".join(cases)]
        try:
            subprocess.run(
                command,
                env=self.environment | variables,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                preexec_fn=set_limits,
                timeout=60 + 10 * cpu_seconds,
                check=True,
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
            return False
        return True


@dataclass
class TestCase:
    program: TestProgram
    name: str
    seconds: float
    # By mutant number, whether it would make a difference here.
    reaches: bytes


class Scratch:
    """A copy of the tree with the mutants in it. It is kept, with the outcomes, so that the next run builds little."""

    def __init__(self, folder: Path) -> None:
        if folder.is_relative_to(ROOT) or ROOT.is_relative_to(folder):
            raise SetupError(f"the scratch folder {folder} overlaps the sources")
        self.folder = folder
        self.tree = folder / "tree"
        self.outcomes_file = folder / "outcomes.json"
        if not self.outcomes_file.exists():
            if folder.exists() and any(folder.iterdir()):
                raise SetupError(f"the scratch folder {folder} holds other files")
            self.tree.mkdir(parents=True)
            self.outcomes_file.write_text("{}")
        self.outcomes: dict[str, str] = json.loads(self.outcomes_file.read_text())

    def save_outcomes(self) -> None:
        # In two steps, so that an interrupted run loses nothing.
        draft = self.outcomes_file.with_suffix(".new")
        draft.write_text(json.dumps(self.outcomes, indent=0))
        draft.replace(self.outcomes_file)

    def copy_tree(self, numbers: dict[Mutant, int]) -> None:
        switch = (ROOT / "tools/mutant_switch.h").read_text()
        paths = {*listed_files(), *(path.name for path in ROOT.glob("user.bazelrc"))}
        for folder, _, names in os.walk(self.tree):
            for copy in (Path(folder, name) for name in names):
                if str(copy.relative_to(self.tree)) not in paths:
                    copy.unlink()
        for path in paths:
            content = (ROOT / path).read_bytes()
            own = {m: n for m, n in numbers.items() if m.path == path and self.outcomes.get(str(m)) != UNCOMPILABLE}
            if own:
                content = f"{switch}#line 1\n{instrumented(content.decode(), own)}".encode()
            copy = self.tree / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            copy.chmod((ROOT / path).stat().st_mode | 0o200)

    def bazel(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["./bazelw", *arguments], cwd=self.tree, capture_output=True, text=True, check=False)

    def build(self, numbers: dict[Mutant, int], tests: Sequence[str], jobs: str) -> list[TestProgram]:
        """Drops the mutants of each line that the compiler rejects, until it rejects none."""
        query = f"kind(cc_test, {' + '.join(tests)})"
        self.copy_tree(numbers)
        found = self.bazel("query", "--output=xml", query)
        if found.returncode != 0:
            raise SetupError(found.stderr)
        rules = {rule.attrib["name"]: rule for rule in ElementTree.fromstring(found.stdout).iter("rule")}
        flags = ["--keep_going", f"--jobs={jobs}", "--copt=-O1", "--copt=-w"]
        while (built := self.bazel("build", *flags, *rules)).returncode != 0:
            blamed = set(re.findall(r"(model/[\w/.]+):(\d+):\d+: error", built.stderr))
            rejected = [m for m in numbers if (m.path, str(m.line)) in blamed]
            if all(self.outcomes.get(str(mutant)) == UNCOMPILABLE for mutant in rejected):
                raise SetupError(built.stderr)
            log(f"dropping {len(rejected)} mutants on lines that do not compile")
            self.outcomes |= {str(mutant): UNCOMPILABLE for mutant in rejected}
            self.save_outcomes()
            self.copy_tree(numbers)
        return [
            TestProgram(self.tree / "bazel-bin" / label.removeprefix("//").replace(":", "/"), environment_of(rule))
            for label, rule in rules.items()
        ]

    def measure(self, program: TestProgram, name: str, mutant_count: int) -> TestCase:
        coverage = self.folder / "coverage"
        coverage.write_bytes(bytes(mutant_count + 1))
        before = children_cpu_seconds()
        if not program.passes([name], {"MUTANT_COVERAGE": str(coverage)}, cpu_seconds=600):
            raise SetupError(f"{name} of {program.path} fails without a mutant")
        return TestCase(program, name, children_cpu_seconds() - before, coverage.read_bytes())


def log(message: str) -> None:
    print(time.strftime("%T"), message, file=sys.stderr)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def listed_files() -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    paths = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
    return sorted(path for path in paths if (ROOT / path).is_file())


def all_mutants() -> list[Mutant]:
    sources = [path for path in listed_files() if re.fullmatch(r"model/.*(?<!_test)(?<!/testing)\.(cc|h)", path)]
    return [mutant for path in sources for mutant in Source(path, (ROOT / path).read_text()).mutants()]


def environment_of(rule: ElementTree.Element) -> dict[str, str]:
    pairs = rule.iterfind("dict[@name='env']/pair")
    return {name.attrib["value"]: value.attrib["value"] for name, value in pairs}


def set_rapidcheck_parameters(program: TestProgram, overrides: str) -> None:
    # A failure is enough: shrinking it would only take time.
    settings = f"{program.environment.get('RC_PARAMS', '')} noshrink=1 {overrides}".split()
    program.environment["RC_PARAMS"] = " ".join({each.split("=")[0]: each for each in settings}.values())


def outcome_of(number: int, cases: Sequence[TestCase]) -> str:
    batches: dict[tuple[Path, str], list[TestCase]] = {}
    for case in cases:
        if case.reaches[number]:
            batches.setdefault((case.program.path, "" if case.seconds < QUICK_SECONDS else case.name), []).append(case)
    for batch in sorted(batches.values(), key=lambda batch: max(case.seconds for case in batch)):
        limit = 0.3 + 5 * sum(case.seconds for case in batch)
        if not batch[0].program.passes([case.name for case in batch], {"MUTANT": str(number)}, limit):
            return KILLED
    return SURVIVED if batches else UNREACHED


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    scratch = cache / "fenceline" / f"mutants-{hashlib.sha256(bytes(ROOT)).hexdigest()[:12]}"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="only the mutants in these files or folders")
    parser.add_argument("--survivors", action="store_true", help="skip the mutants that an earlier run killed")
    parser.add_argument("--list", action="store_true", help="print the mutants, and run nothing")
    parser.add_argument("--test", action="append", metavar="TARGET", help=f"instead of {' and '.join(TESTS)}")
    parser.add_argument("--rc-params", default="", metavar="TEXT", help="overrides of RC_PARAMS, as max_success=200")
    parser.add_argument("--jobs", default="auto", help="for the build; mutants run one at a time")
    parser.add_argument("--scratch", type=Path, default=scratch, metavar="FOLDER", help="default: %(default)s")
    return parser.parse_args()


def select(mutants: Sequence[Mutant], paths: Sequence[Path]) -> list[Mutant]:
    """In the order of `paths`, so that what matters most can go first."""
    selected: list[Mutant] = []
    for path in map(Path.resolve, paths or [ROOT]):
        inside = [mutant for mutant in mutants if (ROOT / mutant.path).is_relative_to(path)]
        if not inside:
            raise SetupError(f"there are no mutants in {path}")
        selected += inside
    return list(dict.fromkeys(selected))


def run(arguments: argparse.Namespace) -> int:
    mutants = all_mutants()
    selected = select(mutants, arguments.paths)
    if arguments.list:
        print(*selected, sep="\n")
        return 0

    scratch = Scratch(arguments.scratch.resolve())
    numbers = {mutant: number for number, mutant in enumerate(mutants, start=1)}
    log(f"building {len(mutants)} mutants in {scratch.tree}")
    try:
        programs = scratch.build(numbers, arguments.test or TESTS, arguments.jobs)
    finally:
        scratch.bazel("shutdown")
    log("finding which test case reaches which mutant")
    cases: list[TestCase] = []
    for program in programs:
        set_rapidcheck_parameters(program, arguments.rc_params)
        cases += [scratch.measure(program, name, len(mutants)) for name in program.case_names()]
    log(f"{len(cases)} test cases take {sum(case.seconds for case in cases):.1f} s")

    settled = {UNCOMPILABLE, KILLED} if arguments.survivors else {UNCOMPILABLE}
    for mutant in selected:
        if scratch.outcomes.get(str(mutant)) in settled:
            continue
        outcome = scratch.outcomes[str(mutant)] = outcome_of(numbers[mutant], cases)
        scratch.save_outcomes()
        if outcome != KILLED:
            print(f"{mutant} ({outcome})", flush=True)
    total = Counter(scratch.outcomes[str(mutant)] for mutant in selected)
    print(
        f"{len(selected) - total[UNCOMPILABLE]} mutants: {total[KILLED]} killed, {total[SURVIVED]} survived, "
        f"{total[UNREACHED]} unreached (no test makes them differ). {total[UNCOMPILABLE]} more did not compile."
    )
    return 1 if total[SURVIVED] or total[UNREACHED] else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_arguments()))
    except SetupError as error:
        print(f"mutate: {error}", file=sys.stderr)
        sys.exit(2)
