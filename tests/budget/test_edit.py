import os
import resource
import subprocess
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BUDGET, EXECUTABLE, run, warnings, write, write_budget, write_log

from warnbudget import WarnbudgetError
from warnbudget.budget import document, edit
from warnbudget.budget.model import Allowance, Suppression
from warnbudget.project.project import Project
from warnbudget.project.suppressing.generated_files import save_budget

# In each, @ is the budget of -Wshadow.
LAYOUTS = [
    "version: 1\nflags:\n  -Wshadow: @\n",
    "# café ☕\nversion: 1\nflags:\n    shadow:    @   # 40 once\n\n    nrvo: 40\n# end",
    "version: 1\nflags: {-Wnrvo: 40, '-Wshadow': @,}\n",
    '{"version": 1, "flags": {"-Wshadow": {"max": @}}}',
    "---\nversion: 1\nflags:\n  -Wshadow:\n    reason: | # header\n      two\n      lines\n\n    max: '@'\n...\n",
    'version: 1\nflags:\n  -Wshadow:\n    "@"\n  -Wnrvo: 1\nsuppress: {}\n',
    "version: 1\nflags:\n  -Wnrvo: &old {max: 40, reason: old}\n  -Wshadow:\n    <<: *old\n    max: @\nsuppress:\n",
    "version: 1\nflags:\n  shadow: !!int @\nsuppress: { # none yet\n  }\n",
    "flags:\n  -Wshadow:\n    max: @\n    reason: >\n      folded\n      text\nversion: 1",
]
SAVINGS = [
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.encode("latin-1", "replace"),
]


def changed(data, change):
    parsed = document.parse(data, Path("b.yaml"))
    return edit.edited(parsed, parsed.configs.with_config(change(parsed.configs.choose())))


def with_shadow(**values):
    return lambda budget: replace(
        budget, flags={**budget.flags, "-Wshadow": replace(budget.flags["-Wshadow"], **values)}
    )


@given(st.sampled_from(LAYOUTS), st.sampled_from(SAVINGS), st.integers(0, 10**6), st.integers(0, 10**6))
def test_an_edit_changes_only_the_value(layout, saved, old, new):
    assert changed(saved(layout.replace("@", str(old))), with_shadow(max=new)) == saved(
        layout.replace("@", str(new))
    )


@given(st.sampled_from(LAYOUTS), st.sampled_from(SAVINGS), st.text(min_size=1))
def test_any_reason_and_new_entries_fit_any_layout(layout, saved, reason):
    def change(budget):
        budget = with_shadow(max=50, reason=reason, expires=date(2030, 1, 2))(budget)
        added = {"-W#warnings": Allowance(paths={"**": 1})}
        return replace(
            budget,
            units=3,
            flags={**budget.flags, **added},
            suppress={"-Wpadded": Suppression(reason=reason)},
        )

    before = document.parse(saved(layout.replace("@", "40")), Path("b.yaml"))
    after = document.parse(changed(before.data, change), Path("b.yaml"))
    assert after.configs.choose() == change(before.configs.choose())
    assert all(line[line.index("#") :] in after.text for line in before.text.splitlines() if "#" in line)


def test_raising_a_count_keeps_its_comment():
    result = changed(
        b"version: 1\nflags:\n  shadow: 4  # why\n  nrvo: 1\n", with_shadow(max=5, reason="new code")
    )
    assert result == b"version: 1\nflags:\n  shadow:  # why\n    max: 5\n    reason: new code\n  nrvo: 1\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  nrvo: &n 9\n  shadow: *n\n", "  nrvo: &n 9\n  shadow: 2\n"),
        ("  shadow: &n 9\n  nrvo: *n\n", "  shadow: &n 2\n  nrvo: 9\n"),
        ("  shadow: &n {max: 9}\n  nrvo: *n\n", "  shadow: &n {max: 2}\n  nrvo: {max: 9}\n"),
        (
            "  nrvo: &n {max: 9}\n  shadow:\n    <<: *n\n",
            "  nrvo: &n {max: 9}\n  shadow:\n    <<: *n\n    max: 2\n",
        ),
    ],
)
def test_an_alias_never_carries_an_edit_to_another_key(before, after):
    head = "version: 1\nflags:\n"
    assert changed((head + before).encode(), with_shadow(max=2)).decode() == head + after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "\n  # kept\n  nrvo:\n    reason: x\n  # also kept\n  padded: {}\n",
            "\n  # kept\n  # also kept\n  padded: {}\n",
        ),
        (" {nrvo: {}, padded: {}}\n", " {padded: {}}\n"),
    ],
)
def test_removing_an_entry_leaves_its_neighbours(before, after):
    head = "version: 1\nsuppress:"
    result = changed(
        (head + before).encode(), lambda budget: replace(budget, suppress={"-Wpadded": Suppression()})
    )
    assert result.decode() == head + after


def test_a_removed_key_leaves_its_comment():
    assert (
        changed(b"version: 1\nunits: 3  # why\n", lambda budget: replace(budget, units=None))
        == b"version: 1\n# why\n"
    )


def test_the_mode_and_a_symbolic_link_stay():
    real = write("real.yaml", "version: 1\nflags: {shadow: 5}\n")
    real.chmod(0o640)
    os.symlink("real.yaml", "link.yaml")
    run("update", write_log(*warnings("shadow", 2)), "-b", "link.yaml")
    assert Path("link.yaml").is_symlink()
    assert (real.stat().st_mode & 0o777, "shadow: 2" in real.read_text()) == (0o640, True)


def test_a_full_disk_leaves_the_old_file_whole():
    before = write_budget("flags: {shadow: 5}\n" + "# padding\n" * 100).read_bytes()
    done = subprocess.run(
        [EXECUTABLE, "update", write_log()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert (done.returncode, BUDGET.read_bytes(), os.listdir("budgets")) == (2, before, ["default.yaml"])


def test_an_edit_made_meanwhile_is_not_overwritten():
    project = Project.open(write_budget("flags: {shadow: 5}\n"))
    theirs = write_budget("flags: {shadow: 4}\n").read_bytes()
    with pytest.raises(WarnbudgetError, match="changed while"):
        save_budget(project, project.configs.with_config(with_shadow(max=1)(project.configs.choose())))
    assert BUDGET.read_bytes() == theirs
