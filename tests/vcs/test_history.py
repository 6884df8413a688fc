from pathlib import Path

from support import BUDGET, commit, run, tool, write, write_budget


def test_history_follows_a_rename_and_passes_over_a_bad_revision():
    padding = "# a comment that lets git see the rename\n" * 5
    for body in ("shadow: 9", "shadow: [", "shadow: 4"):
        write("old.yaml", f"{padding}version: 1\ncompiler: clang-19\nflags:\n  {body}\n")
        commit()
    write(BUDGET, Path("old.yaml").read_text())
    Path("old.yaml").unlink()
    commit()
    write(
        BUDGET,
        f"{padding}version: 1\ncompiler: clang-22\nflags:\n  shadow: 4\n  nrvo: {{max: 2, reason: <i>bump}}\n",
    )
    commit()
    result = run("history", "--format", "json").json
    assert [revision["total"] for revision in result["revisions"]] == [9, 4, 4, 6]
    assert len(result["skipped"]) == 1
    ran = run("history")
    for words in ("█▁▁▁ -Wshadow", "compiler clang-19 -> clang-22", "-Wnrvo 0 -> 2: <i>bump", "passed over"):
        assert words in ran.said
    page = run("history", "--format", "html").out
    assert "&lt;i&gt;bump" in page


def test_history_outside_git():
    write_budget()
    assert "git" in run("history", code=2).err


def commits(*texts):
    for text in texts:
        write(BUDGET, text)
        commit()


def events(*options):
    revisions = run("history", "--format", "json", *options).json["revisions"]
    return [(event["text"], event["reason"]) for revision in revisions for event in revision["events"]]


def test_each_config_has_its_own_line_and_events():
    head = "version: 2\nconfigs:\n"
    commits(
        "version: 1\nflags: {shadow: 9}\n",
        head + "  default: {flags: {shadow: 8}}\n  gcc: {compiler: gcc-12, flags: {shadow: 3}}\n",
        head + "  default: {flags: {shadow: 8}}\n  gcc: {compiler: gcc-13, flags: {shadow: 5}}\n",
        head + "  gcc: {compiler: gcc-13, flags: {shadow: 5}}\n",
    )
    revisions = run("history", "--format", "json").json["revisions"]
    assert [revision["flags"]["-Wshadow"] for revision in revisions] == [9, 11, 13, 5]
    assert revisions[1]["configs"]["gcc"] == {"compiler": "gcc-12", "flags": {"-Wshadow": 3}, "total": 3}
    of_gcc = ["config gcc added, with 3 sites", "gcc: compiler gcc-12 -> gcc-13", "gcc: -Wshadow 3 -> 5"]
    assert [text for text, _ in events()] == [*of_gcc, "config default dropped"]
    assert [text for text, _ in events("--config", "gcc")] == of_gcc
    assert "9 0 █▁▁ default (dropped) 3 5 ▁██ gcc" in run("history").said
    assert "from 9 sites" in run("history", "--config", "default").said
    assert "Its configs: gcc" in run("history", "--config", "msvc", code=2).said


def test_every_raise_has_its_entrys_reason():
    entries = [
        "max: 1, targets: {host: 1}",
        "max: 2, reason: first, targets: {host: 1}",
        "max: 3, reason: first, targets: {host: 1}",
        "max: 3, reason: moved, targets: {host: 2}",
    ]
    commits(*(f"version: 2\nconfigs:\n  a:\n    flags:\n      nrvo: {{{entry}}}\n" for entry in entries))
    assert events() == [
        ("-Wnrvo 1 -> 2", "first"),
        ("-Wnrvo 2 -> 3", "first"),
        ("-Wnrvo on host 1 -> 2", "moved"),
    ]


def test_a_per_file_budget_is_added_up_and_still_checked():
    head = "version: 1\nflags:\n  nrvo:\n    paths:\n"
    lines = """      "/a b.c": 1\n      /b.c: 20  # why: 7\n      "**": 300\n      '/c.c': 4000\n      /d.c: 50000\n"""
    commits(head + lines, head + lines + "      /d.c: 1\n", (head + lines).replace("\n", "\r\n"))
    BUDGET.unlink()
    commit()
    tool("git", "config", "log.showRoot", "false")
    result = run("history", "--format", "json", "-b", BUDGET).json
    assert [revision["total"] for revision in result["revisions"]] == [54321, 54321]
    assert [entry["because"][:46] for entry in result["skipped"]] == [
        "budgets/default.yaml:10:7: /d.c is repeated in",
        "it deletes the file",
    ]


def test_a_config_added_by_a_bump_shows_what_it_accepted():
    old = "version: 2\nconfigs:\n  old: {compiler: clang-19, flags: {shadow: 1}}\n"
    commits(
        old, old + "  new: {compiler: clang-22, flags: {shadow: 1, nrvo: {max: 2, reason: ticket 4711}}}\n"
    )
    assert events() == [("config new added, with 3 sites", None), ("new: -Wnrvo 0 -> 2", "ticket 4711")]


def test_a_raised_path_shows_under_an_unchanged_total_and_a_renamed_file_does_not():
    def budget(**numbers):
        lines = "".join(f"      /{name}.c: {number}\n" for name, number in numbers.items())
        return f"version: 1\nflags:\n  nrvo:\n    reason: why not\n    paths:\n{lines}"

    write("b.c", "int b;\n")
    commits(budget(a=1, b=3), budget(a=2, b=2))
    Path("b.c").rename("c.c")
    commits(budget(a=2, c=2), budget(a=3, c=4) + "ignore: [x/]\n")
    assert events() == [
        ("-Wnrvo in /a.c 1 -> 2", "why not"),
        ("-Wnrvo 4 -> 7", "why not"),
        ("warnings in x/ are ignored", None),
    ]
