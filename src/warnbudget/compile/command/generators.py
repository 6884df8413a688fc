"""What CMake, meson and ninja record about a build folder. Only `regenerate` writes anything there."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from warnbudget.support.errors import WarnbudgetError

_GLOB_SCRIPT, _GLOB_STAMP = "VerifyGlobs.cmake", "cmake.verify_globs"


class ConfigureRecord(NamedTuple):
    # The files that the last configure read, such as CMakeLists.txt, included files and templates.
    inputs: list[Path]
    # The build tool regenerates when an input is newer than this file.
    output: Path


def generator_of(home: Path) -> str | None:
    if (home / "CMakeCache.txt").exists():
        return "cmake"
    return "meson" if (home / "meson-info").exists() else None


def cmake_setting(home: Path, name: str) -> str | None:
    found = re.search(rf"^{name}:\w+=(.*?)\r?$", _text(home / "CMakeCache.txt"), re.M)
    return found and found[1]


def configure_record(home: Path) -> ConfigureRecord | None:
    """None when the folder has no such record, or ninja is not here to read it."""
    if (home / "build.ninja").exists():
        # Under -n, ninja does not tidy its logs. `-n build.ninja` alone would always rerun a glob.
        answer = _ask([_ninja(home), "-n", "-t", "query", "build.ninja"], home)
        inputs = re.findall(r"^    (?:\|+ )?(.*)$", answer.partition("\n  outputs:")[0], re.M)
        # meson also lists its PHONY target, and CMake its check of the globs.
        paths = [home / name for name in inputs if os.path.basename(name) not in ("PHONY", _GLOB_SCRIPT)]
        return ConfigureRecord(paths, home / "build.ninja") if paths else None
    listed = re.search(
        r"(?ms)^set\(CMAKE_MAKEFILE_DEPENDS$(.*?)^ *\)", _text(home / "CMakeFiles/Makefile.cmake")
    )
    if not (listed and (home / "Makefile").exists()):
        return None
    names = re.findall(r'^ *"(.*)"$', listed[1], re.M)
    return ConfigureRecord([home / name for name in names], home / "Makefile")


def globs_changed(home: Path) -> bool | None:
    """Whether a `file(GLOB CONFIGURE_DEPENDS)` now finds other files. None if CMake is not here to ask."""
    script = _text(home / "CMakeFiles" / _GLOB_SCRIPT)
    if not script:
        return False
    # CMake's script reports a change by touching a file in the build folder. Our copy prints instead.
    printing = re.sub(r"(?m)^ *file\(TOUCH.*$", 'message(STATUS "changed")', script)
    with tempfile.TemporaryDirectory(prefix="warnbudget-") as folder:
        copy = Path(folder, _GLOB_SCRIPT)
        copy.write_bytes(os.fsencode(f'{printing}\nmessage(STATUS "finished")\n'))
        lines = _ask([_cmake(home), "-P", str(copy)], Path(folder)).splitlines()
    return "-- changed" in lines if "-- finished" in lines else None


def regenerate(home: Path) -> None:
    """Configure the folder again with its own settings. It builds nothing."""
    if generator_of(home) == "cmake":
        command = [_cmake(home), str(home)]
    else:
        command = [_ninja(home), "-C", str(home), "build.ninja"]
    try:
        run = subprocess.run(
            command, cwd=home, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        raise WarnbudgetError(f"--refresh cannot run {command[0]}: {error.strerror}.") from error
    if run.returncode:
        last_lines = "\n".join(run.stdout.decode(errors="replace").splitlines()[-15:])
        raise WarnbudgetError(f"--refresh ran `{shlex.join(command)}`, which failed:\n{last_lines}")


def _cmake(home: Path) -> str:
    return shutil.which(cmake_setting(home, "CMAKE_COMMAND") or "cmake") or "cmake"


def _ninja(home: Path) -> str:
    return shutil.which(cmake_setting(home, "CMAKE_MAKE_PROGRAM") or "ninja") or "ninja"


def _ask(command: list[str], folder: Path) -> str:
    """What the tool prints, or nothing if it is missing or fails."""
    try:
        run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if run.returncode else os.fsdecode(run.stdout)


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
