"""The compiles that a bump costs, and those that generate code for one budgeted back-end flag."""

import subprocess
import sys

from counting import counted, report_count, run, scratch_project, write, write_database
from harness import missed, report

UNITS, KERNELS, FEW = 12, 2, 4
LANES = {"debug": "Debug", "release": "Release"}
PROJECT = """cmake_minimum_required(VERSION 3.19)
project(p CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Weverything -Wno-c++98-compat -Wno-missing-prototypes -Werror)
file(GLOB sources *.cpp)
add_library(p ${sources})
include(suppressions.cmake OPTIONAL)
"""


def bump() -> None:
    """clang 23 has new warnings in a header that every unit reads, and -Werror makes them fatal."""
    write("CMakeLists.txt", PROJECT)
    write("same.h", "inline const int &same(const int &x) { return x; }\n")
    for unit in range(UNITS):
        write(f"u{unit}.cpp", f'#include "same.h"\nint u{unit}(int n) {{ return same(n); }}\n')
    for folder, kind in LANES.items():
        options = [f"-DCMAKE_BUILD_TYPE={kind}", f"-DCMAKE_CXX_COMPILER={counted('clang++-19')}"]
        subprocess.run(["cmake", "-B", folder, "-G", "Ninja", *options], check=True, capture_output=True)
    run("init", *(f"--lane={folder}={folder}" for folder in LANES))
    counts = run("bump", counted("clang++-23"), "--reason", "LLVM 23").plus(run("check"))
    report_count(f"bump and check, {len(LANES)} lanes of {UNITS} units", counts, len(LANES) * (UNITS + FEW))


def back_end_flag(*options: str, most: int) -> None:
    sources = [f"{'kernels' if unit < KERNELS else 'host'}/u{unit}.c" for unit in range(UNITS)]
    for unit, source in enumerate(sources):
        size = 4000 if unit < KERNELS else 1
        write(source, f"void use(char *); void u{unit}(void) {{ char frame[{size}]; use(frame); }}\n")
    write_database("build", counted("clang-19"), "-Wframe-larger-than=1000", sources)
    run("init", "-p", "build", *options)
    counts = run("check", "--no-cache")
    what = f"check that generates code, after init {options[0]}"
    report(what, f"of {counts.compiles} compiles", counts.with_codegen, most)


def main() -> None:
    with scratch_project():
        bump()
    with scratch_project():
        back_end_flag("--codegen", most=UNITS)
    with scratch_project():
        back_end_flag("--codegen-for", "kernels/", most=KERNELS)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
