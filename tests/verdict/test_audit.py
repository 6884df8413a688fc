import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from support import (
    LOG_22,
    LOG_23,
    LOG_WERROR,
    cmake_build,
    need,
    run,
    tool,
    warning,
    write,
    write_budget,
    write_log,
)

from warnbudget.model.site import Site
from warnbudget.verdict.compare.matching import match


def audit(*arguments):
    return run("audit", *arguments, "--format", "json").json


def causes(result):
    return {row["flag"]: row["cause"] for row in result["flags"] if row["cause"]}


def site(line, source="int x;", path="a.h", message="m", flag="-Wshadow"):
    return Site(path, line, 5, message, flag, source=source)


def test_the_example_bump():
    result = audit(LOG_22, LOG_23)
    assert (len(result["new_sites"]), result["fixed_sites"]) == (11, [])
    assert set(causes(result).values()) == {"new-flag"}
    assert [site["targets"] for site in result["one_target_sites"]] == [["gfx1100"]]
    assert "under -Wlifetime-safety-suggestions" in run("audit", LOG_22, LOG_23).out
    assert "| 0 | 7 | 7 | 0 | 0 | new-flag |" in run("audit", LOG_22, LOG_23, "--format", "markdown").out


def test_nothing_is_fixed_when_the_new_log_is_incomplete():
    result = audit(LOG_22, LOG_WERROR)
    assert (result["complete"], result["fixed_sites"]) == (False, [])


def test_shifted_lines_in_another_checkout_are_not_new():
    log = LOG_23.read_text().replace("examples/tiles", "/elsewhere/tiles")
    shifted = re.sub(
        r"(?m)(?<=[a-z]:)\d+(?=:)|^ +\d+(?= \|)", lambda found: f"{int(found[0]) + 7:{len(found[0])}}", log
    )
    result = audit(LOG_23, write("shifted.log", shifted))
    assert (result["new_sites"], result["fixed_sites"], result["regrouped_sites"]) == ([], [], [])


sites = st.lists(
    st.builds(
        site,
        st.integers(1, 40),
        st.sampled_from(["a;", "b;", None]),
        st.sampled_from(["a.h", "d/a.h", "b.h"]),
    ),
    unique_by=lambda site: site.key,
)


@given(sites, st.integers(0, 50), st.sampled_from(["", "/other/checkout/"]), st.booleans())
def test_moving_and_rewording_make_nothing_new(old, shift, checkout, reword):
    new = [
        replace(
            site,
            line=site.line + shift,
            path=checkout + site.path,
            message="other" if reword and site.source else "m",
        )
        for site in old
    ]
    matching = match(old, new)
    assert (matching.new, matching.gone) == ((), ())


@given(sites, sites)
def test_every_site_is_accounted_for(old, new):
    matching = match(old, new)
    assert len(new) - len(matching.new) == len(old) - len(matching.gone)


def test_a_second_copy_of_a_line_is_new_and_the_neighbours_tell_which():
    old = [site(1, "first"), site(10), site(30, "last")]
    new = [site(101, "first"), site(104), site(110), site(130, "last")]
    assert match(old, new).new == (site(104),)


def test_a_renamed_file_keeps_its_sites_and_a_swap_is_seen():
    assert match([site(1, path="old.h")], [site(9, path="lib/new.h")]).new == ()
    swapped = match([site(1, "(int)a")], [site(20, "(int)b")])
    assert (len(swapped.new), len(swapped.gone)) == (1, 1)


def test_causes_and_obsolete_entries():
    write_budget("flags: {enum-constexpr-conversion: 1}", "clang-19")
    old = write_log(warning("enum-constexpr-conversion", 1), warning("padded", 2), name="old.log")
    new = write_log(warning("nrvo", 3), warning("shadow", 4), name="new.log")
    result = audit(old, new, "--old-compiler", "clang-19", "--compiler", "clang-22")
    assert causes(result) == {
        "-Wenum-constexpr-conversion": "dropped",
        "-Wpadded": "narrowed",
        "-Wnrvo": "new-flag",
        "-Wshadow": "widened",
    }
    assert result["obsolete_flags"] == ["-Wenum-constexpr-conversion"]
    assert (
        causes(audit(write_log(), new, "--old-compiler", "clang-22", "--compiler", "clang-22"))["-Wshadow"]
        == "code"
    )
    assert causes(audit(old, new))["-Wshadow"] == "unknown"


def test_a_site_that_a_real_compiler_moved_to_another_flag_is_regrouped():
    write("a.cpp", "void f(int n) { int cells[n]; cells[0] = 1; }\n")
    old, new = (write(f"{n}.log", tool(f"clang++-{n}", "-pedantic", "-c", "a.cpp")) for n in (14, 19))
    result = audit(old, new)
    assert [(site["old_flag"], site["flag"]) for site in result["regrouped_sites"]] == [
        ("-Wvla-extension", "-Wvla-cxx-extension")
    ]
    assert result["new_sites"] == result["fixed_sites"] == []


def test_auditing_a_real_werror_build_with_two_compilers():
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.19)\nproject(p CXX)\nadd_library(p a.cpp)\n")
    write("a.cpp", 'long double operator"" _km(long double value) { return value; }\n')
    cmake_build(
        "build", "clang++-19", "-DCMAKE_CXX_FLAGS=-Wall -Werror", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    )
    result = audit("-p", "build", "--old", need("clang-19"), "--new", need("clang-22"), "--keep", "kept")
    assert causes(result) == {"-Wdeprecated-literal-operator": "widened"}
    assert audit("kept/old.json", "kept/new.json") == result
    run("audit", "kept/old.json", "-p", "build", code=2)
