import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BUDGET, DATA, EXECUTABLE, REPOSITORY, commit, run, tool, write

from warnbudget.budget import document, edit
from warnbudget.budget.model import Allowance, Suppression

GIT = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
ONE, TWO = "version: 1\n", "version: 2\nconfigs:\n"


def parsed(data):
    return document.parse(data.encode() if isinstance(data, str) else data, Path("b.yaml"))


def merged(base, ours, theirs, code=0):
    run("merge", write("base", base), write("ours", ours), write("theirs", theirs), code=code)
    return Path("ours").read_bytes().decode()


def choosing(side, text):
    return re.sub(r"<{7} ours\n(.*?)={7}\n(.*?)>{7} theirs\n", rf"\{side}", text, flags=re.S)


def branches(base, ours, theirs):
    write("other", "file")
    if base:
        write(BUDGET, base)
    commit()
    tool("git", "checkout", "-qb", "topic")
    write(BUDGET, theirs)
    commit()
    tool("git", "checkout", "-q", "main")
    write(BUDGET, ours)
    commit()


def shadow(number, rest=""):
    return f"{ONE}flags:\n  shadow: {number}  # café\n{rest}"


@pytest.mark.parametrize(
    "layout",
    [
        shadow("@"),
        ONE + "units: @",
        ONE + "flags:\n  nrvo:\n    paths:\n      /a.c: @\n      /b.c: 1\n",
        TWO + "  a:\n    flags:\n      nrvo: {max: @, targets: {host: 1, gfx90a: @}}\n  b: {units: 10}\n",
    ],
)
@pytest.mark.parametrize(
    "numbers", [(10, 8, 7, 7), (10, 12, 13, 15), (10, 8, 13, 11), (10, 10, 4, 4), (0, 1, 1, 2)]
)
def test_a_number_takes_the_larger_fall_and_both_rises(layout, numbers):
    *sides, result = (layout.replace("@", str(number)) for number in numbers)
    assert merged(*sides) == result


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("flags: {nrvo: 5}", "flags: {}", "flags: {nrvo: 3}", "flags: {}"),
        ("flags: {nrvo: 5}", "flags: {}", "flags: {nrvo: 7}", "flags: {nrvo: 2}"),
        ("flags: {}", "flags: {nrvo: 2}", "flags: {-Wnrvo: 3, padded: 1}", "flags: {nrvo: 5, padded: 1}"),
        (
            "flags: {nrvo: 5}",
            "flags: {nrvo: {max: 6, reason: a, expires: 2031-01-01}}",
            "flags: {nrvo: {max: 7, reason: b, expires: 2030-01-01}}",
            "flags: {nrvo: {max: 8, reason: a; b, expires: 2030-01-01}}",
        ),
        (
            "flags: {nrvo: {paths: {/a.c: 2, /b.c: 2}}}",
            "flags: {nrvo: {paths: {/b.c: 2, /c.c: 1}}}",
            "flags: {nrvo: {paths: {'**': 4, /a.c: 1, /b.c: 1}}}",
            "flags: {nrvo: {paths: {'**': 4, /b.c: 1, /c.c: 1}}}",
        ),
        ("units: 30", "units: 33", "units: 10\nunits_exact: true", "units: 10\nunits_exact: true"),
        (
            "",
            "flags: {nrvo: {max: 1, off_in: 2}}",
            "flags: {nrvo: {max: 1, off_in: 2}}",
            "flags: {nrvo: {max: 2, off_in: 2}}",
        ),
        ("ignore: [a, b]", "ignore: [b, c]", "ignore: [a, b, d]", "ignore: [b, c, d]"),
        ("ignore:\n- a\n- b", "ignore:\n- z\n- a\n- b", "ignore:\n- a\n- y\n- b", "ignore: [z, a, y, b]"),
        (
            "avalanche: {sites: 5}",
            "avalanche: {sites: 6}",
            "avalanche: {sites: 5, action: propose}",
            "avalanche: {sites: 6, action: propose}",
        ),
        (
            "suppress:\n  nrvo: {}",
            "suppress:\n  padded: {reason: a, paths: [x/]}",
            "suppress:\n  nrvo: {}\n  padded: {reason: b, paths: [y/]}\n  comma: {mode: demote}",
            "suppress:\n  padded: {reason: a; b, paths: [x/, y/]}\n  comma: {mode: demote}",
        ),
    ],
)
def test_what_both_sides_changed_is_joined(base, ours, theirs, result):
    after, wanted = parsed(merged(ONE + base, ONE + ours, ONE + theirs)).configs, parsed(ONE + result).configs
    assert after == wanted
    assert [list(entry.paths or ()) for entry in after.choose().flags.values()] == [
        list(entry.paths or ()) for entry in wanted.choose().flags.values()
    ]


def test_comments_and_spellings_of_both_sides_stay():
    base = f"# old\n{ONE}flags:\n  a: 1  # stale\n  b: 5\n  c: 5\n"
    ours = f"# old\n{ONE}flags:\n  a: 1  # stale\n  b: 4  # ours\n  # about c\n  c: 5\n  d: 1  # our d\n"
    theirs = (
        f"# new\n{ONE}flags:\n  '-Wa': 1\n  b: 3  # theirs\n  c: 5  # c\n\n  # about e\n  e: {{max: 2}}\n"
    )
    assert merged(base, ours, theirs) == (
        f"# new\n{ONE}flags:\n  '-Wa': 1\n  b: 3  # ours  # theirs\n  # about c\n  c: 5  # c\n  d: 1  # our d\n"
        "\n  # about e\n  e: {max: 2}\n"
    )


def test_where_both_sides_laid_out_one_line_ours_stays_with_their_comment():
    base, ours, theirs = (
        f"{ONE}flags:\n  {line}\n" for line in ("nrvo: 5", "-Wnrvo: 4", "'nrvo': 3  # theirs")
    )
    assert merged(base, ours, theirs) == f"{ONE}flags:\n  -Wnrvo: 3\n  # theirs\n"


def test_both_sides_add_a_config_to_a_version_1_budget():
    default = TWO + "  default:\n    flags:\n      shadow: @  # café\n"
    ours, theirs = "  gcc:  # ours\n    units: 1\n", "  # theirs\n  cuda:\n    units: 2\n"
    result = merged(shadow(9), default.replace("@", "8") + ours, default.replace("@", "9") + theirs)
    assert result == default.replace("@", "8") + ours + theirs


def test_one_side_migrates_and_the_other_lowers():
    migrated = TWO + "  default:\n    flags:\n      shadow: 9  # café\n  gcc: {}\n"
    assert merged(shadow(9), shadow(7), migrated) == migrated.replace("9", "7")


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("  a: {compiler: clang-19}\n", "  a: {compiler: clang-22}\n", "  a: {compiler: clang-23}\n"),
        ("", "  a: {flags: {nrvo: 1}}\n", "  a: {flags: {nrvo: 2}}\n"),
        ("  a: {units: 1}\n", "", "  a: {units: 2}  # theirs\n"),
        (
            "  a: {flags: {nrvo: 4}}\n",
            "  a: {flags: {nrvo: 3}}\n",
            "  a: {flags: {nrvo: {paths: {/a.c: 4}}}}\n",
        ),
        ("", "suppress: {nrvo: {}}\n", "suppress: {nrvo: {mode: demote}}\n"),
        ("", "suppress: {nrvo: {}}\n", "suppress: {nrvo: {paths: [a/]}}\n"),
        ("suppress: {nrvo: {}}\n", "", "suppress: {nrvo: {reason: needed}}\n"),
        ("ignore: [a/]\n", "ignore: [a/, '!a/b']\n", "ignore: [a/, b]\n"),
    ],
)
def test_what_cannot_be_decided_stays_in_conflict_and_the_rest_is_merged(base, ours, theirs):
    def text(units, rest):
        return f"{TWO}  first:\n    units: {units}\n{rest}"

    result = merged(text(10, base), text(11, ours), text(12, theirs), code=1)
    assert parsed(choosing(1, result)).configs == parsed(text(13, ours)).configs
    assert parsed(choosing(2, result)).configs == parsed(text(13, theirs)).configs
    assert ("# theirs" in result) == ("# theirs" in theirs)


def test_a_bad_side_exits_2_and_changes_nothing():
    assert merged(shadow(3), shadow(2), shadow("many"), code=2) == shadow(2)
    run("merge", "base", "ours", code=2)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
    ],
)
@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_a_conflict_that_git_left_needs_no_set_up(saved, verb, monkeypatch):
    branches(*(saved(shadow(number)) for number in (10, 8, 13)))
    tool(*GIT, verb, "topic", succeeds=False)
    monkeypatch.chdir("budgets")
    assert "git add default.yaml" in run("merge").out
    assert Path("default.yaml").read_bytes() == saved(shadow(11))
    assert "no conflict" in run("merge").out
    assert Path("default.yaml").read_bytes() == saved(shadow(11))


def test_as_a_merge_driver():
    write(".gitattributes", "budgets/*.yaml merge=warnbudget\n")
    branches(shadow(10), shadow(8), shadow(13))
    tool("git", "config", "merge.warnbudget.driver", f"{EXECUTABLE} merge %O %A %B")
    tool(*GIT, "merge", "--no-edit", "topic")
    assert tool("git", "show", f"HEAD:{BUDGET}") == shadow(11)


@pytest.mark.parametrize(
    ("ours", "number"),
    [
        ("compiler: clang-19\ncompiler_version: '19.1.7'\nflags: {vla: 6}", 10),
        ("compiler: clang-23\nflags: {vla: 9}", 9),
        ("compiler: clang-23\ncompiler_version: '23.1.3'\nflags: {vla: 8}", 9),
    ],
    ids=["recorded-the-version", "bumped-from-a-log", "bumped-too"],
)
def test_a_bump_on_their_side_is_taken_and_its_sites_count_once(ours, number):
    base = write("base", "version: 1\ncompiler: clang-19\nflags: {vla: 5}\n")
    theirs = write("theirs", "version: 1\ncompiler: clang-23\ncompiler_version: '23.1.3'\nflags: {vla: 9}\n")
    run("merge", base, write("ours", f"version: 1\n{ours}\n"), theirs)
    merged = parsed(Path("ours").read_text()).configs.choose()
    assert (merged.compiler.name, merged.compiler_version) == ("clang-23", "23.1.3")
    assert merged.flags["-Wvla"].max == number


def test_the_pages_examples_and_commands():
    page = (REPOSITORY / "docs/reference/budget.md").read_text()
    one, two = re.findall(r"```yaml\n(.*?)```", page, re.S)
    assert (parsed(one).configs.version, list(parsed(two).configs.configs)) == (1, ["rocm-7", "gcc-debug"])
    by_hand, driver, history = re.findall(r"```sh\n(.*?)```", page, re.S)
    branches(*(two.replace("-Wnrvo: 19", f"-Wnrvo: {number}") for number in (10, 8, 13)))
    script = f"git config user.name t; git config user.email t@example.invalid\n{by_hand}grep 'nrvo: 11' {BUDGET}\n"
    script += f"git merge --abort\n{driver}git merge --no-edit topic\n{history}"
    output = tool(
        "bash", "-ec", script, env={"PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}
    )
    assert "from 21 sites" in output
    assert "to 22 on" in output


def test_a_budget_that_both_sides_created():
    branches(None, shadow(3), shadow(3, "suppress: {nrvo: {}}  # theirs\n"))
    tool(*GIT, "merge", "topic", succeeds=False)
    run("merge")
    assert parsed(BUDGET.read_bytes()).configs == parsed(shadow(3, "suppress: {nrvo: {}}")).configs
    assert re.findall("#.*", BUDGET.read_text()) == ["# café", "# theirs"]


def test_a_second_run_and_an_edit_by_hand_lose_nothing():
    branches(*(shadow(number, f"compiler: gcc-{number}\n") for number in (10, 11, 12)))
    tool(*GIT, "merge", "topic", succeeds=False)
    for _ in range(2):
        assert "changed compiler" in run("merge", code=1).said
        assert choosing(2, BUDGET.read_text()) == shadow(13, "compiler: gcc-12\n")
    by_hand = write(BUDGET, BUDGET.read_text() + "# mine\n").read_bytes()
    assert "git checkout --merge" in run("merge", code=1).said
    assert BUDGET.read_bytes() == by_hand


def test_markers_are_enough_only_when_they_show_the_base():
    head, tail = f"{ONE}<<<<<<< a\nunits: 11\n", "=======\nunits: 12\n>>>>>>> b\n# end\n"
    write(BUDGET, head + tail)
    run("merge", code=1)
    assert BUDGET.read_text() == head + tail
    write(BUDGET, f"{head}||||||| base\nunits: 10\n{tail}")
    run("merge")
    assert BUDGET.read_text() == f"{ONE}units: 13\n# end\n"


def changed_at_random(base, random, side):
    """As commands and a person with comments would, and by how much each total moved."""
    before = parsed(base)
    lanes, moves = before.configs, {}
    for _ in range(3):
        budget = random.choice(list(lanes))
        flag = random.choice(["-Wnrvo", "-Wcomma", "-Wshadow"])
        if (budget.config, flag) not in moves and budget.config != side:
            old = budget.flags.get(flag, Allowance())
            move = moves[budget.config, flag] = random.randint(-min(old.max, 3), 3)
            new = replace(old, max=old.max + move, reason=random.choice([old.reason, side]))
            lanes = lanes.with_config(replace(budget, flags={**budget.flags, flag: new}))
        if random.random() < 0.2:
            lanes = lanes.with_config(
                replace(
                    lanes.choose(budget.config), suppress={**budget.suppress, flag: Suppression(reason=side)}
                )
            )
        if random.random() < 0.2:
            lanes = lanes.with_config(replace(lanes.shared, config=side, units=1))
    lines = edit.edited(before, lanes).decode().splitlines()
    for number in range(4):
        row = random.randrange(len(lines))
        lines[row] = random.choice(["{}  # {}", "# {1}\n{0}"]).format(lines[row], f"{side}{number}")
    return "\n".join(lines) + "\n", moves


@settings(max_examples=100)
@given(st.sampled_from([1, 2]), st.randoms(use_true_random=True))
def test_any_two_branches_merge_with_every_comment(version, random):
    base = (DATA / f"version-{version}/budget.yaml").read_text()
    (ours, our_moves), (theirs, their_moves) = (
        changed_at_random(base, random, side) for side in ("ours", "theirs")
    )
    result = merged(base, ours, theirs)
    assert set(re.findall(r"# \w+", result)) == set(re.findall(r"# \w+", ours + theirs))
    for config, flag in our_moves | their_moves:
        moves = [side.get((config, flag), 0) for side in (our_moves, their_moves)]
        was, now = (
            parsed(text).configs.choose(config).flags.get(flag, Allowance()).max for text in (base, result)
        )
        assert now - was == (min(moves) if max(moves) <= 0 else sum(moves))


@pytest.mark.parametrize(("format", "file"), [("cmake", "silence.cmake"), ("meson", "quiet/meson.build")])
def test_a_generated_file_that_both_sides_changed_is_to_be_written_again(format, file):
    generate = ["suppress", "--demote-budgeted", "--format", format, "-o", file]

    def side(budget):
        write(BUDGET, budget)
        run(*generate)
        commit()

    side(shadow(1))
    tool("git", "checkout", "-qb", "topic")
    side(shadow(1, "  comma: 1\n"))
    tool("git", "checkout", "-q", "main")
    side(shadow(1, "  undef: 1\n"))
    tool("sh", "-c", f"! {' '.join(GIT)} merge topic")
    assert "<<<<<<<" in Path(file).read_text()
    assert run("merge").advice == [generate]
    run(*generate)
    assert set(re.findall(r"<{7}|-Wcomma|-Wundef", Path(file).read_text())) == {"-Wcomma", "-Wundef"}
    assert run("merge").advice == []


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("build: a", "build: b", "build: a\nexecutable: cc", "build: b\nexecutable: cc"),
        ("env: {A: 1, B: 1}", "env: {A: 2, B: 1}", "env: {A: 1, C: ''}", "env: {A: 2, C: ''}"),
        (
            "gpu_targets: [gfx90a]",
            "gpu_targets: [gfx942]",
            "gpu_targets: [sm_80, gfx90a]",
            "gpu_targets: [gfx942, sm_80]",
        ),
        (
            "compiler_version: 22.1",
            "compiler_version: 22.2",
            "compiler_version: 22.3",
            "compiler_version: 22.2",
        ),
        (
            "compiler: clang-22\ncompiler_version: 22.1",
            "compiler: clang-22\ncompiler_version: 22.2",
            "compiler: clang-23\ncompiler_version: 23.1",
            "compiler: clang-23\ncompiler_version: 23.1",
        ),
        (
            "",
            "generate:\n- {path: a, format: make}",
            "generate:\n- {path: b, format: rsp}",
            "generate: [{path: a, format: make}, {path: b, format: rsp}]",
        ),
    ],
)
def test_the_keys_of_a_lane_are_joined(base, ours, theirs, result):
    assert parsed(merged(ONE + base, ONE + ours, ONE + theirs)).configs == parsed(ONE + result).configs


@pytest.mark.parametrize("line", ["build: @", "env: {A: @}", "generate: [{path: a, format: @}]"])
def test_two_new_values_for_a_key_of_a_lane_are_a_conflict(line):
    base, ours, theirs = (f"{ONE}{line}\n".replace("@", value) for value in ("make", "rsp", "meson"))
    result = merged(base, ours, theirs, code=1)
    assert (choosing(1, result), choosing(2, result)) == (ours, theirs)


@pytest.mark.parametrize(
    ("base", "without"),
    [
        ("flags:\n  nrvo: 5\n  padded:\n    max: 5@\n    reason: 'see #1'  # old\n", "flags:\n  nrvo: 5\n"),
        ("ignore:\n  - a/@\n  - b/\n", "ignore:\n  - b/\n"),
        ("ignore: [a/,@\n  b/]\n", "ignore: [b/]\n"),
        ("suppress:\n  nrvo:\n    mode: demote@\nunits: 1\n", "units: 1\n"),
    ],
)
@pytest.mark.parametrize("commenter", ["ours", "theirs"])
def test_a_new_comment_outlives_the_entry_that_the_other_side_removed(base, without, commenter):
    sides = [ONE + base.replace("@", "  # see ticket 12"), ONE + without]
    result = merged(ONE + base.replace("@", ""), *(sides if commenter == "ours" else reversed(sides)))
    assert re.findall("#.*", result) == ["# see ticket 12"]
    assert parsed(result).configs == parsed(ONE + without).configs


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
@pytest.mark.parametrize(
    "by_hand",
    [
        lambda text: text.replace("  padded: 1\n", ""),
        lambda text: re.sub(r"<{7}.*\n(.*\n)(?s:.*?)>{7}.*\n", r"\1", text, count=1),
    ],
    ids=["a line deleted", "one conflict resolved"],
)
def test_a_partial_resolution_is_not_undone(style, by_hand):
    between = "".join(f"  {flag}: 1\n" for flag in ("comma", "format", "nrvo", "padded", "switch", "undef"))
    branches(*(shadow(number, f"{between}  vla: {number}\n") for number in (10, 8, 13)))
    tool(*GIT, "-c", f"merge.conflictStyle={style}", "merge", "topic", succeeds=False)
    edited = write(BUDGET, by_hand(BUDGET.read_text())).read_text()
    assert "It was edited" in run("merge", code=1).said
    assert BUDGET.read_text() == edited
    tool("git", "checkout", f"--conflict={style}", BUDGET)
    run("merge")
    assert BUDGET.read_text() == shadow(11, f"{between}  vla: 11\n")


@pytest.mark.parametrize("with_driver", [True, False])
def test_a_criss_cross_merge_whose_bases_conflict(with_driver):
    def budget(compiler, comma=10, vla=10):
        return f"{ONE}compiler: clang-{compiler}\nflags:\n  comma: {comma}\n  vla: {vla}\n"

    write(".gitattributes", "budgets/*.yaml merge=warnbudget\n" * with_driver)
    branches(budget(19), budget(22), budget(23))
    tool("git", "config", "merge.warnbudget.driver", f"{EXECUTABLE} merge %O %A %B")
    for branch, other, result in (
        ("main", "topic", budget(23, vla=7)),
        ("topic", "main~", budget(23, comma=4)),
    ):
        tool("git", "checkout", "-q", branch)
        tool(*GIT, "merge", other, succeeds=False)
        write(BUDGET, result)
        commit()
    tool(*GIT, "merge", "--no-edit", "main", succeeds=with_driver)
    run("merge")
    assert BUDGET.read_text() == budget(23, comma=4, vla=7)


def test_a_number_that_two_bases_dispute_is_taken_only_when_both_sides_agree():
    base = (
        f"{ONE}flags:\n<<<<<<<<< one\n  shadow: 12  # café\n=========\n  shadow: 13  # café\n>>>>>>>>> two\n"
    )
    assert merged(base, shadow(15), shadow(15, "  vla: 1\n")) == shadow(15, "  vla: 1\n")
    result = merged(base, shadow(15), shadow(14), code=1)
    assert (choosing(1, result), choosing(2, result)) == (shadow(15), shadow(14))


@pytest.mark.parametrize("with_driver", [True, False])
def test_the_files_of_generate_are_written_again(with_driver):
    def side(flags):
        write(
            BUDGET,
            shadow(1, flags) + "generate: [{path: quiet.cmake, format: cmake, demote_budgeted: true}]\n",
        )
        run("merge")
        commit()

    write(".gitattributes", "budgets/*.yaml merge=warnbudget\n" * with_driver)
    side("")
    tool("git", "config", "merge.warnbudget.driver", f"{EXECUTABLE} merge %O %A %B")
    tool("git", "checkout", "-qb", "topic")
    side("  comma: 1\n")
    tool("git", "checkout", "-q", "main")
    side("  undef: 1\n")
    tool(*GIT, "merge", "topic", succeeds=False)
    assert "Next: git add budgets/default.yaml quiet.cmake" in run("merge").said
    assert set(re.findall(r"<{7}|-Wcomma|-Wundef", Path("quiet.cmake").read_text())) == {"-Wcomma", "-Wundef"}
