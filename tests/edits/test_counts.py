"""How many compiles `fix` needs. benchmarks/fix_counts.py has the same jobs at a larger size."""

import pytest
from edits.projects import CHAIN, LIFETIME, ZERO, compiles, lane, text
from support import run, write

import warnbudget

PRINTF = 'extern "C" int printf(const char*, ...);\n'
UNITS = [f"u{number}.cpp" for number in range(8)]


def adopt(options, sources):
    for name, source in sources.items():
        write(name, source)
    lane("build", options, [name for name in sources if name.endswith(".cpp")])
    run("init", "-p", "build")


@pytest.mark.parametrize("options", [[], ["--flag", ZERO]])
def test_one_site_costs_only_its_own_source(options):
    adopt(ZERO, dict.fromkeys(UNITS, "") | {"a.cpp": "int* p = 0;\n"})
    assert compiles(run("fix", *options)) <= 3
    assert text("a.cpp") == "int* p = nullptr;\n"


def test_a_cascade_in_a_header_and_the_update_cost_two_passes():
    adopt(LIFETIME, {"box.h": CHAIN} | dict.fromkeys(UNITS, '#include "box.h"\n'))
    assert compiles(run("fix", "--flag", LIFETIME)) + compiles(run("update")) <= 2 * len(UNITS) + 3
    assert text("box.h").count("lifetimebound") == 3


@pytest.mark.parametrize(
    ("body", "options", "kept", "most"),
    [
        ('printf("%d", n);', [], 0, 12),
        ('printf("%d", n); printf("%x", n);', [], 0, 14),
        ('int* p = 0; printf("%d", n);', [], 200, 20),
        ("switch (n) { case 1: n++; case 2: n--; }", ["--flag", "-Wimplicit-fallthrough"], 200, 20),
    ],
    ids=["all refused", "two in a function", "half refused", "choices"],
)
def test_the_harmful_edits_of_200_functions_are_found_together(body, options, kept, most):
    source = PRINTF + "".join(f"long f{number}(long n) {{ {body} return n; }}\n" for number in range(200))
    adopt(f"-Wimplicit-fallthrough {ZERO}", {"a.cpp": source})
    ran = run("fix", *options, "--format", "json")
    assert len(ran.json["fixed"]) == kept
    assert all(site["changed"] == f"f{site['line'] - 2}(long)" for site in ran.json["left"])
    assert compiles(ran) <= most


def test_an_interrupted_fix_goes_on_from_the_cache():
    adopt(LIFETIME, {"box.h": CHAIN} | dict.fromkeys(UNITS, '#include "box.h"\n'))

    def interrupt(progress):
        if progress.compiled >= 10 and not progress.finished:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        warnbudget.fix(warnbudget.Build("build", jobs=1, progress=interrupt))
    assert text("box.h") == CHAIN
    assert compiles(run("fix")) <= 2 * len(UNITS) + 3 - 10
