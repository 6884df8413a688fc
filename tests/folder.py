"""A small project driven through a shell, as a user would. The `here` fixture gives one."""

import json
import os
import subprocess
from pathlib import Path


class Folder:
    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    def run(self, line):
        return subprocess.run(
            ["bash", "-c", line], capture_output=True, text=True, errors="replace", timeout=200
        )

    def do(self, line):
        """A step of the set-up. Its failure is an error, not the fault under test."""
        run = self.run(line)
        if run.returncode:
            raise RuntimeError(f"{line}\n{run.stdout}{run.stderr}")
        return run.stdout

    def status(self, line):
        return self.run(line).returncode

    def json(self, line):
        return json.loads(self.run(f"{line} --format json").stdout)

    def commit(self):
        self.do("git init -q . && git add -A && git commit -qm change")

    def database(self, *commands):
        entries = [
            {"directory": os.getcwd(), "command": command, "file": command.split()[-1]}
            for command in commands
        ]
        self.write("build/compile_commands.json", json.dumps(entries))

    def cmake(self, body, languages="C"):
        head = f"cmake_minimum_required(VERSION 3.20)\nproject(p {languages})\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
        self.write("CMakeLists.txt", head + body + "\n")

    def unused(self, name, *variables):
        """A C file with one -Wunused-variable site for each variable, from line 2 on."""
        body = "".join(f"    int {variable};\n" for variable in variables)
        self.write(name, f"void {Path(name).stem}(void) {{\n{body}}}\n")

    def advice(self, line):
        """The warnbudget commands that a run suggests."""
        run = self.run(line)
        lines = (run.stdout + run.stderr).splitlines()
        return [text.strip() for text in lines if text.strip().startswith("warnbudget ")]
