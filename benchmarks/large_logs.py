"""Making build logs of any size."""

import lzma
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

EXAMPLE_LOG = Path(__file__).resolve().parents[1] / "examples/tiles/logs/clang-23.log"


def _write_build(path: str, sample: Path, megabytes: int, stamped: bool) -> None:
    """One long ninja build: the sample's jobs again and again, each under a new source and object name."""
    text = (lzma.decompress(sample.read_bytes()) if sample.suffix == ".xz" else sample.read_bytes()).decode()
    jobs = re.findall(r"(?ms)^\[\d+/\d+\] (.*?)(?=^\[\d+/\d+\] |\Z)", text)
    copies = megabytes * 10**6 // sum(map(len, jobs)) + 1
    tick = 0
    with open(path, "w") as out:
        for step in range(copies * len(jobs)):
            job = jobs[step % len(jobs)]
            name = re.search(r"([^/\s]+)\.o\n", job)
            if name:  # Warnings in the file itself keep their place, so the number of sites stays the same.
                job = re.sub(
                    rf"(?m)^((?:Building|In file included) .*/){re.escape(name[1])}",
                    rf"\g<1>u{step}_{name[1]}",
                    job,
                )
            lines = f"[{step + 1}/{copies * len(jobs)}] {job}".splitlines(keepends=True)
            if stamped:
                lines = [f"2026-03-02T09:15:{(tick := tick + 1) / 1e7:010.7f}Z {line}" for line in lines]
            out.writelines(lines)


def write_build(path: str, sample: Path, megabytes: int, stamped: bool = False) -> None:
    """In another process, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_write_build, path, sample, megabytes, stamped).result()


def write_sites(path: str, sites: int, shift: int = 0, repeats: int = 1, per_file: int = 100) -> str:
    with open(path, "w") as out:
        for number in (site for _ in range(repeats) for site in range(sites)):
            line = number % per_file * 3 + 1 + shift
            place = f"src/part{number // per_file}.cpp:{line}:9"
            out.write(f"{place}: warning: unused variable 'v{number}' [-Wunused-variable]\n")
            out.write(f"{line:5} |     int v{number} = 0;\n      |         ^~~~\n")
            if number % 100 == 99:
                out.write("100 warnings generated.\n")
    return path
