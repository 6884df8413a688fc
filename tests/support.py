"""What the tests share: the command line, real compilers, and small invented logs."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from warnbudget.cli.main import main
from warnbudget.logs.scanner import scan
from warnbudget.support.paths import Roots

REPOSITORY = Path(__file__).resolve().parent.parent
DATA = REPOSITORY / "tests/data"
EXAMPLE = REPOSITORY / "examples/tiles"
LOG_22, LOG_23, LOG_WERROR = (EXAMPLE / f"logs/clang-{name}.log" for name in ("22", "23", "23-werror"))
BUDGET = Path("budgets/default.yaml")
EXECUTABLE = str(Path(sys.executable).with_name("warnbudget"))
# Several targets with no ROCm.
BARE_HIP = ["-x", "hip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a", "--offload-arch=gfx1100"]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        """Everything printed, without its line wrapping."""
        return " ".join((self.err + self.out).split())

    @property
    def advice(self):
        """The arguments of each command that it suggests."""
        return [shlex.split(line)[1:] for line in self.out.splitlines() if line.startswith("  warnbudget ")]


def run(*arguments, code=0, stdin=None, env=None):
    """`code=None` takes any exit code but that of a bug."""
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, env=env, catch_exceptions=False)
    assert result.exit_code == code or (code is None and result.exit_code != 70), result.output
    return Ran(result.exit_code, result.stdout, result.stderr)


def need(program):
    """The program's path. Its absence skips the test, except in CI, which installs everything."""
    found = shutil.which(program)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{program} is not installed")
    return found


def tool(program, *arguments, succeeds=True, env=None):
    """Run a real tool, and return all that it prints. `succeeds=None` takes either outcome."""
    done = subprocess.run(
        [need(program), *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, **(env or {})},
    )
    output = done.stdout.decode(errors="replace")
    assert succeeds is None or (done.returncode == 0) == succeeds, output
    return output


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_budget(body="", compiler="clang-22"):
    return write(BUDGET, "version: 1\n" + (f"compiler: {compiler}\n" if compiler else "") + body)


def write_database(*commands, directory="."):
    """Each command is a string or a list that ends in its source file."""
    entries = [
        {"directory": os.path.abspath(directory)}
        | (
            {"command": command, "file": command.split()[-1]}
            if isinstance(command, str)
            else {"arguments": command, "file": command[-1]}
        )
        for command in commands
    ]
    write(Path(directory, "compile_commands.json"), json.dumps(entries))


def cmake_build(directory, compiler, *options, succeeds=True, generator="Ninja"):
    need("ninja")
    log = tool("cmake", "-B", directory, "-G", generator, f"-DCMAKE_CXX_COMPILER={need(compiler)}", *options)
    return write(f"{directory}.log", log + tool("cmake", "--build", directory, succeeds=succeeds))


def unused(name, *variables):
    """A C file with a -Wunused-variable site for each variable, from line 2 on."""
    body = "".join(f"    int {variable};\n" for variable in variables)
    return write(name, f"void {Path(name).stem}(void) {{\n{body}}}\n")


def c_project(files, compiler):
    """f0.c, f1.c and so on with a site each, configured for ninja in build/."""
    names = " ".join(str(unused(f"f{n}.c", f"v{n}")) for n in range(files))
    head = "cmake_minimum_required(VERSION 3.19)\nproject(p C)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
    write("CMakeLists.txt", f"{head}add_compile_options(-Wall)\nadd_library(p {names})\n")
    tool("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_C_COMPILER={need(compiler)}")


def commit(message="change"):
    if not Path(".git").exists():
        tool("git", "init", "-q", "-b", "main")
    tool("git", "add", "-A")
    tool("git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-qm", message)


def warning(flag="unused-variable", line=1, path="a.cpp", message=None, source=None, error=False):
    severity, bracket = ("error", "-Werror,") if error else ("warning", "")
    return (
        f"{path}:{line}:5: {severity}: {message or f'about v{line}'} [{bracket}-W{flag}]\n"
        f"{line:5} | {source or f'int v{line};'}\n      |     ^\n"
    )


def warnings(flag, number, path="a.cpp", **options):
    return [warning(flag, line, path, **options) for line in range(1, number + 1)]


def build_log(*diagnostics, units=1, compiler=None):
    """A whole ninja build whose first file prints the diagnostics."""
    lines = [f"[{step}/{units}] Building CXX object u{step}.cpp.o\n" for step in range(1, units + 1)]
    summary = f"{len(diagnostics)} warnings generated.\n" if diagnostics else ""
    head = f"-- The CXX compiler identification is Clang {compiler}.1.0\n" if compiler else ""
    return "".join([head, lines[0], *diagnostics, summary, *lines[1:]])


def write_log(*diagnostics, name="build.log", **options):
    return write(name, build_log(*diagnostics, **options))


def read(text, root="/src", build_dir=None):
    return scan([text], Roots([root]), build_dir)


def places(snapshot):
    return [(site.flag, site.location) for site in snapshot.sites]
