"""Measure that the work on a budget grows with its size, against the targets below.

usage: budgets.py [--only since,history,update,merge,configs]

Each job runs at a size and at ten times that size.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import WARNBUDGET, measure, missed, report

# Ten times the work may take this many times as long.
MOST_GROWTH = 12
FLAGS = ["-Wshadow", "-Wnrvo", "-Wcomma", "-Wpadded", "-Wundef"]


def git(*arguments: str, stdin: str = "") -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run(["git", *identity, *arguments], input=stdin.encode(), check=True, capture_output=True)


def per_file(numbers: list[int], indent: str = "", comment: str = "") -> str:
    """`flags:` with an entry for each number."""
    lines = ["flags:"]
    for first, flag in enumerate(FLAGS):
        lines += [f"  {flag}:", "    paths:"]
        lines += [
            f'      "/src/file{entry}.cpp": {numbers[entry]}{"" if entry % 7 else comment}'
            for entry in range(first, len(numbers), len(FLAGS))
        ]
    return "".join(f"{indent}{line}\n" for line in lines)


def write_log(sites: list[tuple[str, int, str]]) -> None:
    with open("build.log", "w") as log:
        for path, line, flag in sites:
            log.write(
                f"{path}:{line}:5: warning: about v{line} [{flag}]\n{line:5} | int v{line};\n      |     ^\n"
            )
        log.write(f"{len(sites)} warnings generated.\n")


def write_log_of_entries(entries: int) -> None:
    write_log([(f"src/file{entry}.cpp", 1, FLAGS[entry % len(FLAGS)]) for entry in range(entries)])


def since(hunks: int) -> str:
    Path("a.cpp").write_text("".join(f"int v{line};\n" for line in range(3 * hunks)))
    Path("budget.yaml").write_text(f"version: 1\nflags: {{-Wshadow: {2 * hunks}}}\n")
    git("add", ".")
    git("commit", "-m", "before")
    Path("a.cpp").write_text(
        "".join(f"{'int' if line % 3 else 'long'} v{line};\n" for line in range(3 * hunks))
    )
    write_log([("a.cpp", line + 1, "-Wshadow") for line in range(3 * hunks) if line % 3 < 2])
    return "check build.log -b budget.yaml --since HEAD --format json"


def history(commits: int) -> str:
    numbers, stream = [9] * 5000, []
    for commit in range(commits):
        numbers[commit * 37 % len(numbers)] -= 1
        text = f"version: 1\n{per_file(numbers)}"
        stream += [
            f"commit refs/heads/main\ncommitter a <a@example.invalid> {1_700_000_000 + commit} +0000\n"
        ]
        stream += [f"data 5\nlower\nM 644 inline budget.yaml\ndata {len(text)}\n{text}\n"]
    git("fast-import", stdin="".join(stream))
    return "history -b budget.yaml"


def update(entries: int) -> str:
    Path("start.yaml").write_text(f"version: 1\n{per_file([2] * entries)}")
    write_log_of_entries(entries)
    return "update build.log -b budget.yaml"


def merge(entries: int) -> str:
    Path("base.yaml").write_text(f"version: 1\n{per_file([5] * entries)}")
    for name, step in (("start", 2), ("theirs", 3)):
        numbers = [5 if entry % step else 4 + entry % 5 for entry in range(entries)]
        Path(f"{name}.yaml").write_text(f"version: 1\n{per_file(numbers, comment=f'  # {name}')}")
    return "merge base.yaml budget.yaml theirs.yaml"


def configs(count: int) -> str:
    lanes = "".join(f"  lane{number}:\n{per_file([2] * 500, '    ')}" for number in range(count))
    Path("start.yaml").write_text(f"version: 2\nconfigs:\n{lanes}")
    write_log_of_entries(500)
    return "update -b budget.yaml" + "".join(f" --lane lane{number}=build.log" for number in range(count))


def command_in(folder: Path, prepare: Callable[[int], str], size: int) -> list[str]:
    """A command with WARNBUDGET as one of its words. Each round starts from the same budget."""
    folder.mkdir()
    os.chdir(folder)
    git("init", "-b", "main")
    script = f'cd "$1" && (test ! -e start.yaml || cp start.yaml budget.yaml) && exec "$0" {prepare(size)}'
    return ["sh", "-c", script, WARNBUDGET, str(folder)]


JOBS = {
    "since": (since, 10_000, "check --since, {} hunks"),
    "history": (history, 1000, "history, {} commits"),
    "update": (update, 20_000, "update, {} entries"),
    "merge": (merge, 20_000, "merge, {} entries"),
    "configs": (configs, 30, "update, {} configs"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default=",".join(JOBS))
    with tempfile.TemporaryDirectory() as scratch:
        for name in parser.parse_args().only.split(","):
            prepare, size, title = JOBS[name]
            commands = [
                command_in(Path(scratch, f"{name}{scale}"), prepare, scale) for scale in (size, size // 10)
            ]
            (large, _), (small, _) = measure(*commands, rounds=2)
            sizes = f"{size:,} / {size // 10:,}"
            report(title.format(sizes), f"{large:.2f} s / {small:.2f} s", large / small, MOST_GROWTH)
            if name == "history":
                report("  seconds for 1,000 commits of 5,000 entries", "", large, 30)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
