"""A script written against a release keeps working. The recording is of the release itself."""

import json
import re

import pytest
import record_release
from support import DATA

import warnbudget

RELEASES = [
    pytest.param(json.loads(path.read_text()), id=path.stem) for path in sorted(DATA.glob("release-*.json"))
]


def narrowed(new, old):
    """The new value without the keys that were added since the old one."""
    if isinstance(new, dict) and isinstance(old, dict):
        # Releases up to 0.2.0 kept only the first eight notes of a site, and so lost the one that explains it.
        new = new | {"notes": new["notes"][:8]} if len(old.get("notes", ())) == 8 else new
        return {key: narrowed(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(narrowed, new, old))
    return new


@pytest.mark.parametrize("release", RELEASES)
def test_exit_codes_json_values_and_written_budgets(release):
    record_release.lay_out()
    for old in release["answers"]:
        # A compiler_flags that says no more than `compiler` is no longer written.
        if old.get("budget"):
            old["budget"] = re.sub(r"compiler_flags:\n  of: (.*)\n  base: \1\n\Z", "", old["budget"])
        assert narrowed(record_release.answer(old["command"]), old) == old, old["command"]


@pytest.mark.parametrize("release", RELEASES)
def test_options(release):
    today = record_release.options()
    for command, options in release["options"].items():
        for name, old in options.items():
            assert today[command][name]["flag"] == old["flag"], (command, name)
            assert set(today[command][name]["choices"]) >= set(old["choices"]), (command, name)


@pytest.mark.parametrize("release", RELEASES)
def test_the_python_interface(release):
    today = record_release.interface()
    for name, old in release["interface"].items():
        assert today[name]["parameters"][: len(old["parameters"])] == old["parameters"], name
        assert [kept for kept in old["attributes"] if not hasattr(getattr(warnbudget, name), kept)] == []


@pytest.mark.parametrize("release", [release for release in RELEASES if "results" in release.values[0]])
def test_the_attributes_of_results(release):
    record_release.lay_out()
    today = record_release.results()
    for call, attributes in release["results"].items():
        assert sorted(set(attributes) - set(today[call])) == [], call


def test_records_can_still_be_made_from_plain_values():
    snapshot = warnbudget.Snapshot(problems=("cut",), units=frozenset(["a.o", "b.o"]))
    verdict = warnbudget.judge(snapshot, warnbudget.Budget(units=2))
    assert (verdict.status, verdict.incomplete_because) == ("incomplete", ("cut",))
    assert json.dumps(snapshot.problems) == '["cut"]'
