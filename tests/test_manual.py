"""The things that ship beside the code: the manual's commands and links, and the example."""

import os
import re
import shutil
from pathlib import Path

from support import EXAMPLE, EXECUTABLE, LOG_22, LOG_23, REPOSITORY, commit, need, run, tool, write

import warnbudget

ON_PATH = {"PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text(), re.S)


def test_the_readmes_screen_is_real(monkeypatch):
    command, screen = blocks("README.md", "console")[0].split("\n", 1)
    monkeypatch.chdir(REPOSITORY)
    assert run(*command.split()[2:], code=3).out == screen


def in_the_example(script, *programs):
    """Run a page's commands in a committed copy of the example, configured in build/ for clang 22."""
    for program in programs:
        need(program)
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    write(".gitignore", "build*\n")
    commit()
    tool("cmake", "-B", "build", f"-DCMAKE_CXX_COMPILER={need('clang++-22')}")
    return tool("bash", "-ec", script, env=ON_PATH)


def test_the_readmes_commands():
    output = in_the_example("".join(blocks("README.md", "sh")[1:]), "clang++-23")
    assert output.count("PASS  4 sites") == 2
    assert "AVALANCHE" in output
    assert "lifetimebound" in Path("include/tiles/tile.hpp").read_text()


def test_the_adopting_pages_commands():
    table = re.findall(
        r"(?m)^\| [^|]+ \| `(.*warnbudget .*)` \|$",
        (REPOSITORY / "docs/guides/getting-started.md").read_text(),
    )
    commit_it = "git -c user.name=t -c user.email=t@example.invalid commit -qam budget"
    script = [
        *blocks("docs/guides/getting-started.md", "sh"),
        commit_it,
        *(row.replace("\\|", "|") for row in table),
    ]
    output = in_the_example("\n".join(script), "g++")
    assert len(table) > 5
    assert "PASS  2 lanes: default and gcc" in output


def test_the_bump_pages_commands():
    output = in_the_example(
        "".join(blocks("docs/guides/compiler-bump.md", "sh")), "clang++-19", "clang++-23", "ninja"
    )
    assert "| 0 | 7 | 7 | 0 | 0 | new-flag |" in output
    assert "PASS  3 lanes" in output
    budget = warnbudget.load_budget("budgets/default.yaml", "clang-23")
    assert not budget.suppress
    assert "lifetime" not in Path("suppressions.cmake").read_text()


def test_every_link_between_the_pages_leads_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                assert anchor in [
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                ], (page.name, anchor)


def test_the_examples_logs_are_what_its_script_records():
    shutil.copytree(EXAMPLE, "tiles")
    for compiler in ("clang++-19", "clang++-22", "clang++-23", "g++"):
        need(compiler)
    tool("sh", "tiles/record.sh")
    for log in (EXAMPLE / "logs").iterdir():
        fresh, stored = (warnbudget.read_logs(each).sites for each in (f"tiles/logs/{log.name}", log))
        assert [site.key for site in fresh] == [site.key for site in stored]


def test_the_python_example(capsys):
    run("init", LOG_22)
    shutil.copy(LOG_23, "build.log")
    exec(blocks("docs/reference/json.md", "python")[0])
    assert "default -Wlifetime-safety-intra-tu-suggestions 7 0 new-flag" in capsys.readouterr().out
    assert all(
        f"`{name}" in (REPOSITORY / "docs/reference/json.md").read_text() for name in warnbudget.__all__
    )
