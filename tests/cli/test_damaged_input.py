"""A damaged snapshot gets a clear error from every command, and never a crash."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from support import BUDGET, LOG_22, LOG_WERROR, run, write

import warnbudget
from warnbudget.report.data import as_json

ODD_VALUES = [
    None,
    True,
    0,
    -1,
    7,
    1 << 60,
    1.5,
    "",
    "x",
    "\ud800",
    "-W",
    "../\0",
    "<x>",
    [],
    [[]],
    [None],
    {},
    {"name": 1},
]
COMMANDS = [
    *(
        ["check", "odd.json", "--format", form]
        for form in ("terminal", "json", "markdown", "sarif", "gitlab", "junit", "github", "html")
    ),
    *(["parse", "odd.json", LOG_22, "--format", form] for form in ("table", "json", "csv")),
    *(
        ["audit", *pair, "--format", form]
        for pair in (["odd.json", LOG_22], [LOG_22, "odd.json"])
        for form in ("terminal", "html")
    ),
    ["check", LOG_22, "--baseline", "odd.json", "--fail-on-new"],
    ["update", "odd.json", "--accept-new", "--reason", "x", "--dry-run"],
    ["init", "odd.json", "--per-file", "--per-target", "-o", "-"],
    ["suppress", "odd.json", "--all", "--scope", "file", "--format", "cmake"],
]


def places(value):
    """Every (container, key) in a document."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def test_no_damage_to_a_snapshot_is_taken_for_a_bug():
    texts = [as_json.of_snapshot(warnbudget.read_logs(log)) for log in (LOG_22, LOG_WERROR)]
    write(BUDGET, "version: 1\ncompiler: clang-22\nflags: {unused-parameter: 1, shadow: 2}\n")

    @settings(max_examples=120)
    @given(st.sampled_from(texts), st.randoms(use_true_random=False))
    def holds(text, chance):
        document = json.loads(text)
        for container, key in chance.sample(places(document), 2):
            container[key] = chance.choice(ODD_VALUES)
        write("odd.json", json.dumps(document))
        if run("parse", "odd.json", code=None).code != 2:
            assert [
                command
                for command in chance.sample(COMMANDS, 5)
                if run(*command, code=None).code not in range(5)
            ] == []

    holds()


def test_a_site_with_source_and_no_line():
    snapshot = json.loads(as_json.of_snapshot(warnbudget.read_logs(LOG_22)))
    snapshot["sites"][0].update(line=None, column=None, source="int x;")
    write(BUDGET, "version: 1\ncompiler: clang-22\n")
    run("check", write("odd.json", json.dumps(snapshot)), code=1)
