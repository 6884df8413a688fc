"""Whatever has happened to a project, the cached answer is that of a survey from nothing."""

import os
import random
from dataclasses import replace
from pathlib import Path

import pytest
from compile.building import exact, script, spare
from support import need, write, write_database

from warnbudget.compile.job import Goal
from warnbudget.project.lanes.build import Build

HEADERS = ["x.h", "y.h", "sub/z.h"]
# A header that is only tested for, and never included.
OPTIONAL = "opt.h"
FOLDERS = ["src", "early", "late", "v1", "v2"]
OPTIONS = [
    *("", "-DMORE", "-Werror", "-Wno-error=unused-variable", "-include y.h", "@../options"),
    *("-I../current", "-isystem {top}/current", "-iquote ../v2", "-Wp,-I../v1", "-Wmissing-include-dirs"),
    "-iprefix ../ -iwithprefixbefore v2",
]
VARIABLES = [
    ("CPATH", "../v1"),
    ("CPATH", "../current"),
    ("C_INCLUDE_PATH", "../v2"),
    ("ADDED", "-DMORE"),
    ("ADDED", "-I../v2"),
]
STEPS = int(os.environ.get("WARNBUDGET_TEST_STEPS", 12))
# The compiler, its options, and a condition that holds in only some passes or commands.
LANES = {
    "clang": ("clang-19", "", "defined MORE"),
    "gcc": ("gcc", "", "defined MORE"),
    "hip": (
        "clang-15",
        "-x hip -nogpuinc -nogpulib --offload-arch=gfx90a --offload-arch=gfx1030",
        "defined __gfx90a__",
    ),
    "archs": ("clang-19", "--target=x86_64-apple-macos11 -arch x86_64 -arch arm64", "defined __x86_64__"),
}


class RandomProject:
    def __init__(self, lane, dice, monkeypatch):
        compiler, self.passes, self.condition = LANES[lane]
        self.compiler = script("cc", f'exec {need(compiler)} $ADDED "$@"')
        self.dice, self.monkeypatch, self.options, self.names = dice, monkeypatch, {}, 0
        write("options", "\n")
        for header in HEADERS:
            for folder in ("late", "v1", "v2"):
                write(f"{folder}/{header}", self.text([]))
        os.symlink("v1", "current")
        for _ in range(2):
            self.add_source()

    def text(self, headers):
        self.names += 1
        lines = ["#pragma once\n"] * (headers is not HEADERS) + ["\n"] * self.dice.randrange(3)
        lines.append("#define HAS(x) __has_include(x)\n")
        for header in self.dice.sample(headers, min(2, len(headers))):
            name = self.dice.choice([f'"{header}"', f"<{header}>"])
            condition = self.dice.choice(
                ["1", f"__has_include({name})", f"!HAS(<{OPTIONAL}>)", self.condition]
            )
            include = self.dice.choice(
                [f"#include {name}", f"#undef NAME\n#define NAME {name}\n#include NAME"]
            )
            lines.append(f"#if {condition}\n{include}\n#endif\n")
        return "".join(lines) + spare(f"f{self.names}") * (self.dice.random() < 0.8)

    def configure(self):
        commands = (
            f"{self.compiler} {self.passes} -Wall -Wsystem-headers -I../early {options} -idirafter ../late -c ../{name}"
            for name, options in self.options.items()
        )
        write_database(*commands, directory="build")

    def any_header(self):
        headers = [path for folder in FOLDERS for path in Path(folder).rglob("*.h") if path.exists()]
        return self.dice.choice(sorted(headers))

    def any_options(self):
        return " ".join(self.dice.sample(OPTIONS, 2)).format(top=Path.cwd())

    def new_file(self, name):
        path = Path(self.dice.choice(FOLDERS), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        return path

    def add_source(self):
        self.options[str(write(f"src/s{self.names}.c", self.text(HEADERS)))] = self.any_options()
        self.configure()

    def edit_source(self):
        write(self.dice.choice(list(self.options)), self.text(HEADERS))

    def write_header(self):
        index = self.dice.randrange(len(HEADERS))
        write(self.new_file(HEADERS[index]), self.text(HEADERS[index + 1 :]))

    def link_header(self):
        self.new_file(HEADERS[-1]).symlink_to(write(f"elsewhere/{self.names}.h", self.text([])).absolute())

    def add_or_remove_optional_header(self):
        if found := [path for folder in FOLDERS for path in Path(folder).glob(OPTIONAL)]:
            found[0].unlink()
        else:
            write(self.new_file(OPTIONAL), "\n")

    def remove_header(self):
        if (header := self.any_header()).parts[0] != "late":
            header.unlink()

    def retarget_link(self):
        target = "v2" if os.readlink("current") == "v1" else "v1"
        os.remove("current")
        os.symlink(target, "current")

    def edit_and_keep_size_and_time(self):
        header = self.any_header()
        before, lines = header.stat(), header.read_text().splitlines(keepends=True)
        header.write_text("".join(sorted(lines, key=lambda line: (line == "\n") == (lines[-1:] != ["\n"]))))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))

    def try_an_edit_and_perhaps_write_it(self):
        header, text = self.any_header().absolute(), self.text([])
        build = Build("build")
        with build.session() as session:
            overrides = replace(build.overrides(), contents={str(header): text.encode()})
            session.compile(build.database().entries, overrides, self.dice.choice(list(Goal)))
        if self.dice.random() < 0.7:
            write(header, text)

    def change_options(self):
        self.options[self.dice.choice(list(self.options))] = self.any_options()
        write("options", self.dice.choice(["\n", "-DMORE\n"]))
        self.configure()

    def change_environment(self):
        name, value = self.dice.choice(VARIABLES)
        if os.environ.get(name) == value:
            self.monkeypatch.delenv(name)
        else:
            self.monkeypatch.setenv(name, value)


@pytest.mark.parametrize(("lane", "seed"), [("clang", 1), ("gcc", 2), ("gcc", 3), ("hip", 4), ("archs", 5)])
def test_the_cached_answer_is_that_of_no_cache(lane, seed, monkeypatch):
    dice = random.Random(seed)
    project = RandomProject(lane, dice, monkeypatch)
    changes = [
        *(project.edit_source, project.edit_and_keep_size_and_time, project.try_an_edit_and_perhaps_write_it),
        *(
            project.write_header,
            project.write_header,
            project.remove_header,
            project.add_or_remove_optional_header,
        ),
        *(project.link_header, project.retarget_link, project.retarget_link),
        *(project.change_options, project.change_environment),
    ]
    answers = [exact(path="build")]
    for step in range(STEPS):
        if step % len(changes) == 0:
            dice.shuffle(changes)
        changes[step % len(changes)]()
        answers.append(exact(path="build"))
    assert len({tuple(answer.sites) for answer in answers}) > 1
    assert any(answer.cached for answer in answers)
