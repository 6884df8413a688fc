"""How the user ran us, so that a suggested command works when it is pasted."""

import re
import shlex
from dataclasses import dataclass

from warnbudget.budget.document import DEFAULT_PATH

SAVED_LOG = "build.log"
SURVEY_FILE = "survey.json"


@dataclass(frozen=True)
class Invocation:
    logs: tuple[str, ...] = ()
    # The options for reading the logs, and for finding the budget.
    reading: tuple[str, ...] = ()
    budget_option: tuple[str, ...] = ()
    roots_option: tuple[str, ...] = ()
    # The budget from the top of the project, where a report needs a file to point at.
    budget_path: str = DEFAULT_PATH
    # A directory that has a compilation database, if one was found.
    build: str | None = None
    # The log's compiler, if the user gave one that can be run.
    executable: str | None = None

    @property
    def read_a_pipe(self) -> bool:
        return "-" in self.logs or any(log.startswith(("/dev/", "/proc/")) for log in self.logs)

    def on_logs(self, verb: str, *options: str) -> str:
        logs = (
            [SAVED_LOG] if self.read_a_pipe else [f"./{log}" if log[0] == "-" else log for log in self.logs]
        )
        budget = () if verb == "parse" else self.budget_option
        return command(verb, *logs, *options, *budget, *self.roots_option, *self.reading)

    def survey(self, another_compiler: bool = False) -> tuple[str, str]:
        hints = ["-p is the directory with compile_commands.json"] if self.build is None else []
        if another_compiler and self.build and not self.executable:
            hints.append(f"add --compiler EXE if {self.build} is configured for the old one")
        purpose = "For a full count, recompile with -Werror off" + "".join(f" ({hint})" for hint in hints)
        compiler = ("--compiler", self.executable) if self.executable else ()
        return purpose, command(
            "survey", "-p", self.build or "build", "-o", SURVEY_FILE, *compiler, *self.roots_option
        )


def command(*words: str) -> str:
    return " ".join(
        [
            "warnbudget",
            *(f'"{word}"' if re.fullmatch(r"\w+( [\w-]+)+", word) else shlex.quote(word) for word in words),
        ]
    )
