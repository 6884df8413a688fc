"""Small projects for `fix` to work on."""

import json
import os
import re
from pathlib import Path

from support import (
    need,
    run,
    write,
    write_database,
)

ZERO = "-Wzero-as-null-pointer-constant"
LIFETIME = "-Wlifetime-safety-all"
BOUND = " [[clang::lifetimebound]]"
CHAIN = """\
#pragma once
struct Box { int value; };
inline const int& inner(const Box& box) { return box.value; }
inline const int& middle(const Box& box) { return inner(box); }
inline const int& outer(const Box& box) { return middle(box); }
"""


def project(options, sources, compiler="clang++-23"):
    for name, text in sources.items():
        write(name, text)
    units = [name for name in sources if name.endswith((".cpp", ".c", ".hip"))]
    write_database(*([need(compiler), *options.split(), "-c", name] for name in units))


def lane(folder, options, sources, compiler="clang++-23"):
    """A build folder whose commands run at the top of the project."""
    entries = [
        {"directory": os.getcwd(), "file": name, "arguments": [need(compiler), *options.split(), "-c", name]}
        for name in sources
    ]
    write(f"{folder}/compile_commands.json", json.dumps(entries))


def script(name, body):
    write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return os.path.abspath(name)


def compiles(ran):
    """How many compiles of a run did not come from the cache."""
    [number] = re.findall(r"files?: (\d+) compile", ran.err)
    return int(number)


def fix(*options):
    return run("fix", "-p", ".", "--format", "json", *options).json


def text(name):
    return Path(name).read_text()


def lines(sites):
    return [(site["path"], site["line"]) for site in sites]


def why(result):
    return {(site["path"], site["line"]): site["kind"] for site in result["left"]}
