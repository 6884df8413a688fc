"""The CPU time to write, open and use the page of `check` with 50,000 sites. Needs chromium on PATH."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

SITES, UNITS, FILES, FLAGS = 50_000, 500, 2_500, 40
TYPE = """([name, value]) => {
  const control = document.getElementsByName(name)[0];
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  return new Promise(requestAnimationFrame);
}"""


def write_log(log: Path) -> str:
    """Each site has a source line and three notes. Returns the last warning's line."""
    chance, lines, warning = random.Random(1), [], ""
    for site in range(SITES):
        if site % (SITES // UNITS) == 0:
            lines.append(f"[{site * UNITS // SITES + 1}/{UNITS}] Building CXX object u{site}.cpp.o")
        file, line = chance.randrange(FILES), site + 1
        place = f"include/part{file % 100}/header{file}.hpp:{line}:9"
        warning = f"{place}: warning: 'value{site}' hides a member of 'Tile<{file}>' [-Wflag{site % FLAGS}]"
        lines += [warning, f"{line:5} |     auto value{site} = load(tile, {file});", "      |         ^"]
        for depth in range(3):
            name = f"Pipeline<Tile<half, {chance.randrange(999)}>, Layout<{depth}>>::run"
            lines.append(f"include/gemm.hpp:{depth + 1}:5: note: in instantiation of '{name}' requested here")
    log.write_text("\n".join([*lines, ""]))
    return warning


def cpu_seconds(*arguments: str) -> float:
    before = sum(os.times()[2:4])
    done = subprocess.run([sys.executable, "-m", "warnbudget", *arguments], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    return sum(os.times()[2:4]) - before


def main() -> None:
    pasted = write_log(Path("build.log"))
    Path("b.yaml").write_text("version: 1\nflags:\n" + "".join(f"  flag{n}: 1249\n" for n in range(FLAGS)))
    Path("CODEOWNERS").write_text("".join(f"/include/part{n}/ @org/team{n % 12}\n" for n in range(100)))
    check = ("check", "build.log", "-b", "b.yaml")
    plain, with_page = cpu_seconds(*check), cpu_seconds(*check, "--report=html=page.html")
    print(f"check: {plain:.1f} s, and {with_page - plain:.1f} s more to write the page")
    print(f"size: {Path('page.html').stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            """Seconds of CPU that the page's main thread has used."""
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.goto(Path("page.html").resolve().as_uri())
        assert page.inner_text("#count").endswith(f"{SITES:,}")
        print(f"open: {busy():.2f} s")
        for what, control, value in (
            ("search for a pasted line", "q", pasted),
            ("search for words", "q", "value77 hides"),
            ("search for other words", "q", "value78 hides"),
            ("show all again", "q", ""),
            ("sort", "sort", "path"),
            ("filter by owner", "owner", "@org/team3"),
        ):
            before = busy()
            page.evaluate(TYPE, [control, value])
            print(f"{what}: {busy() - before:.2f} s ({page.inner_text('#count')})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
