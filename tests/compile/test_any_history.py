"""Whatever has happened to a project, the cached answer is that of a survey from nothing."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from compile.building import exact, next_tick, spare
from support import need, tool, write

HEADERS = ["x.h", "y.h", "sub/z.h"]
FOLDERS = ["src", "early", "late"]
OPTIONS = ["-Wall", "-Wall -DMORE", "-Wall -Werror", "-Wextra", "-Wall -include y.h", "@../options"]
STEPS = 14
LANES = {
    "clang": ("clang-19", "", "defined MORE"),
    "gcc": ("gcc", "", "defined MORE"),
    "hip": (
        "clang-15",
        "-x hip -nogpuinc -nogpulib --offload-arch=gfx90a --offload-arch=gfx1030",
        "defined __gfx90a__",
    ),
}


class Project:
    def __init__(self, lane, dice):
        self.compiler, self.language, self.condition = LANES[lane]
        self.dice, self.options, self.names, self.logs = dice, {}, 0, []
        write("options", "-Wall\n")
        for header in HEADERS:
            write(f"late/{header}", self.text([]))
        for _ in range(3):
            self.add_source()

    def text(self, headers):
        self.names += 1
        lines = ["#pragma once\n"] * (headers is not HEADERS) + ["\n"] * self.dice.randrange(3)
        for header in self.dice.sample(headers, min(2, len(headers))):
            name = self.dice.choice([f'"{header}"', f"<{header}>"])
            condition = self.dice.choice(["1", f"__has_include({name})", self.condition])
            lines.append(f"#if {condition}\n#include {name}\n#endif\n")
        return "".join(lines) + spare(f"f{self.names}") * (self.dice.random() < 0.8)

    def configure(self):
        rules = f"rule cc\n  command = {need(self.compiler)} {self.language} -I../early -I../late $options -MD -MF $out.d -o $out -c $in\n  depfile = $out.d\n"
        steps = (
            f"build {Path(name).stem}.o: cc ../{name}\n  options = {options}\n"
            for name, options in self.options.items()
        )
        write("build/build.ninja", rules + "".join(steps))
        write("build/compile_commands.json", tool("ninja", "-C", "build", "-t", "compdb", "cc"))

    def any_header(self):
        return self.dice.choice(sorted(Path().rglob("*.h")) or [write("late/x.h", "\n")])

    def add_source(self):
        self.options[str(write(f"src/s{self.names}.c", self.text(HEADERS)))] = "-Wall"
        self.configure()

    def remove_source(self):
        if len(self.options) > 2:
            os.remove(self.options.popitem()[0])
            self.configure()

    def edit_source(self):
        write(self.dice.choice(list(self.options)), self.text(HEADERS))

    def write_header(self):
        index = self.dice.randrange(len(HEADERS))
        write(f"{self.dice.choice(FOLDERS)}/{HEADERS[index]}", self.text(HEADERS[index + 1 :]))

    def remove_header(self):
        self.any_header().unlink()

    def edit_unseen(self):
        header = self.any_header()
        before, lines = header.stat(), header.read_text().splitlines(keepends=True)
        header.write_text("".join(sorted(lines, key=lambda line: (line == "\n") == (lines[-1] != "\n"))))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))

    def change_options(self):
        self.options[self.dice.choice(list(self.options))] = self.dice.choice(OPTIONS)
        write("options", self.dice.choice(["-Wall\n", "-Wall -DMORE\n"]))
        self.configure()

    def build_a_part(self):
        targets = [f"{Path(name).stem}.o" for name in self.dice.sample(list(self.options), 2)]
        self.logs.append(f"build/{len(self.logs)}.log")
        next_tick()
        with open(self.logs[-1], "wb") as log:
            subprocess.run(["ninja", "-v", "-k0", "-C", "build", *targets], stdout=log)


@pytest.mark.parametrize(("lane", "seed"), [("clang", 1), ("clang", 2), ("gcc", 3), ("gcc", 4), ("hip", 5)])
def test_the_cached_answer_is_that_of_no_cache(lane, seed):
    dice = random.Random(seed)
    project = Project(lane, dice)
    changes = [
        project.add_source,
        project.remove_source,
        project.edit_source,
        project.edit_unseen,
        project.change_options,
    ]
    changes += [project.write_header] * 3 + [project.remove_header] * 2
    project.build_a_part()
    answers = [exact(*project.logs, path="build")]
    for _ in range(STEPS):
        for step in dice.sample(
            [dice.choice(changes), dice.choice([*changes, *[project.build_a_part] * 10])], 2
        ):
            step()
        answers.append(exact(*dice.sample(project.logs, min(2, len(project.logs))), path="build"))
    assert len({tuple(answer.sites) for answer in answers}) > 3
    assert all(sum(getattr(answer, way) for answer in answers) for way in ("compiled", "cached"))
