"""How many compiles `fix` needs, for a project whose warnings are in the cache."""

import sys
from pathlib import Path

import harness
from counting import counted, report_count, run, scratch_project, write, write_database

UNITS = [f"u{number}.cpp" for number in range(40)]
A_FEW = 5
ZERO, LIFETIME = "-Wzero-as-null-pointer-constant", "-Wlifetime-safety-all"
# Marking `inner` as lifetimebound makes `middle` warn, and marking that makes `outer` warn.
CASCADE = """\
struct Box { int value; };
inline const int& inner(const Box& box) { return box.value; }
inline const int& middle(const Box& box) { return inner(box); }
inline const int& outer(const Box& box) { return middle(box); }
"""


def adopt(options: str, sources: dict[str, str], lanes: int = 1) -> None:
    for name, text in sources.items():
        write(name, text)
    units = [name for name in sources if name.endswith(".cpp")]
    kinds = {"debug": "-g", "release": "-O2 -DNDEBUG"}
    names = list(kinds)[:lanes]
    for name in names:
        write_database(f"build/{name}", counted("clang++-23"), f"{options} {kinds[name]}", units)
    run("init", *(f"--lane={name}=build/{name}" for name in names))
    run("check")


def require(is_true: bool, what: str) -> None:
    if not is_true:
        sys.exit(f"the count means nothing, as {what}")


def one_site() -> None:
    adopt(ZERO, dict.fromkeys(UNITS, "") | {"a.cpp": "int* p = 0;\n"})
    report_count(f"fix of one site among {len(UNITS) + 1} units", run("fix", "--flag", ZERO), most=3)
    require("nullptr" in Path("a.cpp").read_text(), "the site was not fixed")


def cascade_in_a_header() -> None:
    adopt(LIFETIME, {"box.h": CASCADE} | dict.fromkeys(UNITS, '#include "box.h"\n'), lanes=2)
    counts = run("fix", "--flag", LIFETIME).plus(run("update"))
    what = f"fix of a cascade and update, 2 lanes of {len(UNITS)} units"
    report_count(what, counts, most=2 * (2 * len(UNITS) + A_FEW))
    require(Path("box.h").read_text().count("lifetimebound") == 3, "the cascade was not fixed")


def refused_edits() -> None:
    functions = (f'void f{number}(long n) {{ printf("%d", n); }}\n' for number in range(200))
    adopt("-Wall", {"a.cpp": 'extern "C" int printf(const char*, ...);\n' + "".join(functions)})
    counts = run("fix")
    report_count("fix of 200 edits in 200 functions, all refused", counts, most=20)
    require("Nothing was fixed, of 200 sites" in counts.output, "the edits were not refused")


if __name__ == "__main__":
    for job in (one_site, cascade_in_a_header, refused_edits):
        with scratch_project():
            job()
    sys.exit(bool(harness.missed))
