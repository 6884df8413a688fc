"""The commands of docs/reference/suppressions.md and of the incident's README, as a user would paste them."""

import json
import os
import re
import shutil
from pathlib import Path

from support import EXAMPLE, EXECUTABLE, REPOSITORY, need, tool

import warnbudget

ON_PATH = {"PATH": f"{Path(EXECUTABLE).parent}{os.pathsep}{os.environ['PATH']}"}


def paste(page):
    for compiler in ("clang++-19", "clang++-23"):
        need(compiler)
    return tool("bash", "-ec", "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)), env=ON_PATH)


def test_the_manual():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    tool("cmake", "-B", "build", f"-DCMAKE_CXX_COMPILER={need('clang++-22')}")
    # One file shows it all, in a fraction of the time.
    database = Path("build/compile_commands.json")
    database.write_text(
        json.dumps([item for item in json.loads(database.read_text()) if "layout" in item["file"]])
    )
    output = paste(REPOSITORY / "docs/reference/suppressions.md")
    assert re.search(r"needed +\d+ +-Wlifetime-safety-\S+ +include/tiles/", output)
    assert any("LLVM 23" in header.read_text() for header in Path("include/tiles").iterdir())
    assert "lifetime" not in Path("budgets/default.yaml").read_text()
    assert any("lifetime" in site["flag"] for site in json.loads(Path("hidden.json").read_text())["sites"])


def test_the_incident():
    shutil.copytree(REPOSITORY / "examples/incident", ".", dirs_exist_ok=True)
    output = " ".join(paste(Path("README.md")).split())
    assert "unknown warning group" in output
    assert "span.hpp:6: unguarded, so -Wlifetime-safety-intra-tu-suggestions floods clang-19" in output
    assert re.search(
        r"warnbudget fix -p build --flag -Wunknown-warning-option --with \S*clang\+\+-19", output
    )
    pruning = warnbudget.prune("build", compilers=["clang++-19"])
    assert [(item.status, item.guarded, item.floods) for item in pruning.pragmas] == [("needed", True, ())]
