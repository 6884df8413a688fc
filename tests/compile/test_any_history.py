"""Whatever has happened to a project, the cached answer is that of a survey from nothing.

Each source reaches its headers in ways that are easy for a cache to miss. Each version of a file has its
warning on another line, so a stale result shows. Set WARNBUDGET_TEST_ROUNDS for a longer history.
"""

import os
import random
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
from compile.building import exact, script
from support import need, write, write_database

from warnbudget.compile.job import Goal
from warnbudget.project.lanes.build import Build

ROUNDS = int(os.environ.get("WARNBUDGET_TEST_ROUNDS", 1))
# These start in late/, which is searched last. Only the first pass of a compile reads first_pass.h.
HEADERS = ["plain.h", "sub/deep.h", "first_pass.h"]
# Folders, each with the options that make a compiler search it. Only the driver can tell the hidden ones.
NAMED_FOLDERS = {"early": "-I../early", "system": "-isystem {top}/system", "listed": "@../response"}
HIDDEN_FOLDERS = {"forwarded": "-Wp,-I../forwarded", "prefixed": "-iprefix ../ -iwithprefixbefore prefixed"}
SEARCHED = NAMED_FOLDERS | HIDDEN_FOLDERS
# `current` is a link to v1/ or v2/. gcc names a header in a system folder by its real path.
THROUGH_A_LINK = ["-isystem {top}/current", "-I../current"]
OTHER_OPTIONS = [
    "-DMORE",
    "-Werror",
    "-Wno-error=shadow",
    "-include plain.h",
    "-Wmissing-include-dirs",
]
GPU = "-x hip -nogpuinc -nogpulib --offload-arch=gfx1030 --offload-arch=gfx90a"


class Lane(NamedTuple):
    compiler: str
    options: str = ""
    # A condition that holds in the first pass, and not in the last.
    first_pass: str = "1"
    # A variable with options, which hipcc or our wrapper adds to the command.
    variable: str = "ADDED"


LANES = {
    "clang": Lane("clang-19"),
    "gcc": Lane("gcc"),
    "hipcc": Lane("hipcc", GPU, "defined __gfx1030__", "HIPCC_COMPILE_FLAGS_APPEND"),
    "archs": Lane("clang-19", "--target=x86_64-apple-macos11 -arch x86_64 -arch arm64", "defined __x86_64__"),
}


class RandomProject:
    def __init__(self, lane, dice, monkeypatch):
        self.lane, self.dice, self.monkeypatch, self.versions = lane, dice, monkeypatch, count(1)
        self.compiler = need(lane.compiler)
        if lane.variable == "ADDED":
            self.compiler = script("cc", f'exec {self.compiler} $ADDED "$@"')
        write("response", "-I../listed\n")
        for path in ("v1/linked.h", "v2/linked.h", "variable/far.h", *(f"late/{name}" for name in HEADERS)):
            write(path, self.header())
        os.symlink("v1", "current")
        self.sources = [write(f"src/{name}.c", self.source()) for name in "ab"]
        self.change_options()

    def warning(self):
        """gcc shows few other warnings in a system header."""
        return "\n" * next(self.versions) + "#warning here\n"

    def header(self):
        return "#pragma once\n" + self.warning()

    def include(self, header):
        name = self.dice.choice([f'"{header}"', f"<{header}>"])
        ways = [
            f"#include {name}\n",
            f"#undef NAME\n#define NAME {name}\n#include NAME\n",
            f"#if __has_include({name})\n#include {name}\n#endif\n",
        ]
        return self.dice.choice(ways)

    def source(self):
        has = self.dice.choice(["HAS(x) __has_include(x)", "HAS __has_include"])
        return (
            "".join(map(self.include, ["plain.h", "sub/deep.h", "linked.h"]))
            + f"#if {self.lane.first_pass}\n{self.include('first_pass.h')}#endif\n"
            + f"#define {has}\n#if HAS(<optional.h>)\n{self.warning()}#endif\n"
            + "#if __has_include(<far.h>)\n#include <far.h>\n#endif\n"
            + f"#ifdef MORE\n{self.warning()}#endif\n#ifdef FROM_VARIABLE\n{self.warning()}#endif\n"
        )

    def in_use(self, name):
        """The copies of this header that have a warning in the last answer."""
        return [Path(site.path) for site in self.answer.snapshot.sites if str(site.path).endswith(name)]

    def new_file(self, name, folder=None):
        path = Path(folder or self.dice.choice(self.folders), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        return path

    # The changes.

    def change_options(self):
        self.folders = [self.dice.choice(list(kind)) for kind in (HIDDEN_FOLDERS, NAMED_FOLDERS)]
        links = self.dice.sample(THROUGH_A_LINK, 2)
        commands = []
        for source, link in zip(self.sources, links, strict=True):
            options = [*map(SEARCHED.get, self.folders), link, *self.dice.sample(OTHER_OPTIONS, 2)]
            words = f"{self.lane.options} -Wall -Wsystem-headers {' '.join(options).format(top=Path.cwd())}"
            commands.append(f"{self.compiler} {words} -idirafter ../late -c ../{source}")
        write_database(*commands, directory="build")

    def edit_source(self):
        write(self.dice.choice(self.sources), self.source())

    def edit_header_of_the_first_pass(self):
        write(self.dice.choice(self.in_use("first_pass.h")), self.header())

    def edit_and_keep_size_and_time(self):
        header = self.dice.choice(self.in_use("plain.h"))
        before = header.stat()
        header.write_text(header.read_text().replace("\n\n", "\n", 1) + "\n")
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))

    def try_an_edit_and_perhaps_write_it(self):
        header, text = self.dice.choice(self.in_use("deep.h")).absolute(), self.header()
        build = Build("build")
        with build.session() as session:
            overrides = replace(build.overrides(), contents={str(header): text.encode()})
            session.compile(build.database().entries, overrides, self.dice.choice(list(Goal)))
        if self.dice.random() < 0.5:
            write(header, text)

    def shadow_a_header_in_the_hidden_folder(self):
        write(self.new_file("sub/deep.h", self.folders[0]), self.header())

    def shadow_a_header_with_a_link(self):
        name = self.dice.choice(["plain.h", "first_pass.h"])
        self.new_file(name).symlink_to(write(f"far{next(self.versions)}/{name}", self.header()).absolute())

    def remove_the_shadowing_headers(self):
        for path in (Path(folder, name) for folder in SEARCHED for name in HEADERS):
            path.unlink(missing_ok=True)

    def add_or_remove_the_optional_header(self):
        if found := sorted(Path().glob("*/optional.h")):
            found[0].unlink()
        else:
            write(self.new_file("optional.h"), "\n")

    def retarget_the_link(self):
        target = "v2" if os.readlink("current") == "v1" else "v1"
        os.remove("current")
        os.symlink(target, "current")

    def add_an_option_through_the_environment(self):
        self.toggle(self.lane.variable, "-DFROM_VARIABLE")

    def add_a_folder_through_the_environment(self):
        self.toggle("CPATH", "../variable")

    def toggle(self, name, value):
        if name in os.environ:
            self.monkeypatch.delenv(name)
        else:
            self.monkeypatch.setenv(name, value)


CHANGES = [
    RandomProject.change_options,
    RandomProject.edit_source,
    RandomProject.edit_header_of_the_first_pass,
    RandomProject.edit_and_keep_size_and_time,
    RandomProject.try_an_edit_and_perhaps_write_it,
    RandomProject.shadow_a_header_in_the_hidden_folder,
    RandomProject.shadow_a_header_with_a_link,
    RandomProject.remove_the_shadowing_headers,
    RandomProject.add_or_remove_the_optional_header,
    RandomProject.retarget_the_link,
    RandomProject.add_an_option_through_the_environment,
    RandomProject.add_a_folder_through_the_environment,
]


@pytest.mark.parametrize(("seed", "lane"), list(enumerate(LANES)))
def test_the_cached_answer_is_that_of_no_cache(seed, lane, monkeypatch):
    dice = random.Random(seed)
    project = RandomProject(LANES[lane], dice, monkeypatch)
    answers = [exact(path="build")]
    for _ in range(ROUNDS):
        for change in dice.sample(CHANGES, len(CHANGES)):
            project.answer = answers[-1]
            change(project)
            answers.append(exact(path="build"))
            assert answers[-1].snapshot.incomplete_because == ()
    # The history proves little unless most changes show, and unless results are reused at all.
    assert sum(before.sites != after.sites for before, after in pairwise(answers)) > len(answers) / 2
    assert exact(path="build").compiled == 0
