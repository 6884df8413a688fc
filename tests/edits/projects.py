"""Small projects for `fix` to work on."""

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


def fix(*options):
    return run("fix", "-p", ".", "--format", "json", *options).json


def text(name):
    return Path(name).read_text()


def lines(sites):
    return [(site["path"], site["line"]) for site in sites]


def why(result):
    return {(site["path"], site["line"]): site["kind"] for site in result["left"]}
