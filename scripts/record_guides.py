"""Run the ```console blocks of the README and of some guides, and put today's output into them.

usage: python scripts/record_guides.py     (tests/test_manual.py holds the pages to this)

Each page runs in a fresh, committed copy of examples/tiles. Only standard output is shown.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
GETTING_STARTED = "docs/guides/getting-started.md"
# Each page, and whether it starts where the getting-started guide has adopted the example.
PAGES = {
    GETTING_STARTED: False,
    "docs/guides/compiler-bump.md": True,
    "docs/guides/paying-debt-down.md": True,
    "README.md": True,
}
_BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.S)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)
_COMMIT = "git add -A && git commit -qm tiles"


def recorded(page: str, folder: Path) -> str:
    """The page's text with the output that its commands give in `folder`, which must be empty."""
    shutil.copytree(REPOSITORY / "examples/tiles", folder, dirs_exist_ok=True)
    (folder / ".gitignore").write_text("build/\n")
    _run(f"git init -q -b main && {_COMMIT}", folder)
    if PAGES[page]:
        adoption = (REPOSITORY / GETTING_STARTED).read_text().partition("## Every day")[0]
        _with_output(adoption, folder)
    return _with_output((REPOSITORY / page).read_text(), folder)


def _with_output(text: str, folder: Path) -> str:
    def rerun(block: re.Match[str]) -> str:
        return "".join(f"$ {command}\n{_run(command, folder)}" for command in _COMMAND.findall(block[0]))

    return _BLOCK.sub(rerun, text)


def _run(command: str, folder: Path) -> str:
    author = {f"GIT_{role}_{part}": "tiles" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | author | {"PATH": path},
        capture_output=True,
        text=True,
    )
    # 1 and 3 are verdicts, which a page may want to show.
    if done.returncode not in ((0, 1, 3) if command.startswith("warnbudget") else (0,)):
        raise RuntimeError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    for name in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            (REPOSITORY / name).write_text(recorded(name, Path(scratch, "tiles")))
