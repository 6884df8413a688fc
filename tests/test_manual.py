"""The things that ship beside the code: the manual's commands and links, and the example."""

import os
import re
import shlex
import shutil
from pathlib import Path

import make_command_reference
import pytest
import record_guides
from support import EXAMPLE, EXECUTABLE, LOG_22, LOG_23, REPOSITORY, need, run, tool

import warnbudget

ON_PATH = {"PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}


def text_of(page):
    return (REPOSITORY / page).read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.S)


def replay(page, monkeypatch):
    """Run the page's commands in a copy of the example, hold the page to their output, and go there."""
    for program in ("cmake", "g++", "clang++-22", "clang++-23"):
        need(program)
    assert record_guides.recorded(page, Path("tiles")) == text_of(page), "run scripts/record_guides.py"
    monkeypatch.chdir("tiles")


def commands_in_tables(page):
    return [shlex.split(found) for found in re.findall(r"(?m)^\|.*?`warnbudget ([^`]*)`", text_of(page))]


def test_getting_started(monkeypatch):
    replay(record_guides.GETTING_STARTED, monkeypatch)
    assert "unused-parameter" not in Path("suppressions.cmake").read_text()
    commands = commands_in_tables(record_guides.GETTING_STARTED)
    assert len(commands) > 5
    for command in commands:
        run(*command)


def test_the_guide_to_a_bump(monkeypatch):
    page = "docs/guides/compiler-bump.md"
    replay(page, monkeypatch)
    assert "lifetime" not in Path("suppressions.cmake").read_text()
    for folder in ("debug", "gcc"):
        tool("cmake", "--build", f"build/{folder}")
    for command in commands_in_tables(page):
        run(*command)


def test_the_guide_to_paying_debt_down(monkeypatch):
    need("clang-tidy-19")
    replay("docs/guides/paying-debt-down.md", monkeypatch)
    assert "unused-parameter" not in Path("suppressions.cmake").read_text()
    assert "#pragma" not in Path("src/reduce.hip").read_text()


def test_the_readme(monkeypatch):
    replay("README.md", monkeypatch)
    _, four_commands, on_a_log = blocks("README.md", "sh")
    tool("bash", "-ec", four_commands, env=ON_PATH)
    assert "lifetimebound" in Path("include/tiles/tile.hpp").read_text()
    tool(
        "cmake",
        "-B",
        "build/debug",
        "--fresh",
        "-DTILES_WERROR=ON",
        f"-DCMAKE_CXX_COMPILER={need('clang++-23')}",
    )
    assert "PASS" in tool("bash", "-ec", on_a_log, env=ON_PATH)


def test_the_reference_of_commands_is_up_to_date():
    assert text_of("docs/reference/commands.md") == make_command_reference.page(), (
        make_command_reference.__doc__
    )


@pytest.mark.parametrize(
    "page", sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]), ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, (name, anchor)


def test_every_module_that_the_architecture_names_exists():
    named = re.findall(r"`([a-z_]+/[\w/]*(?:\.py)?)`", text_of("docs/architecture.md"))
    tops = (REPOSITORY / "src/warnbudget", REPOSITORY)
    assert len(named) > 30
    assert [name for name in named if not any((top / name).exists() for top in tops)] == []


def test_the_examples_logs_are_what_its_script_records():
    shutil.copytree(EXAMPLE, "tiles")
    for compiler in ("clang++-19", "clang++-22", "clang++-23", "g++"):
        need(compiler)
    tool("sh", "tiles/record.sh")
    for log in (EXAMPLE / "logs").iterdir():
        fresh, stored = (warnbudget.read_logs(path).sites for path in (f"tiles/logs/{log.name}", log))
        assert [site.key for site in fresh] == [site.key for site in stored]


def test_the_python_example(capsys):
    run("init", LOG_22)
    shutil.copy(LOG_23, "build.log")
    exec(blocks("docs/reference/json.md", "python")[0])
    assert "default -Wlifetime-safety-intra-tu-suggestions 7 0 new-flag" in capsys.readouterr().out
    assert all(f"`{name}" in text_of("docs/reference/json.md") for name in warnbudget.__all__)
