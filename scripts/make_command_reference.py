"""Write the reference of commands and options from their --help. tests/test_manual.py holds the page to it.

usage: python scripts/make_command_reference.py > docs/reference/commands.md
"""

import inspect
import textwrap

import click

from warnbudget.cli import help
from warnbudget.cli.main import main

HEAD = """\
# Commands and options

`scripts/make_command_reference.py` writes this page from `--help`.
[Gating and updating](gating.md) has the exit codes.
"""


def page() -> str:
    context = click.Context(main, info_name="warnbudget")
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    # An option that several commands describe in the same words is listed once.
    users: dict[tuple[str, str], list[str]] = {}
    for name, command in commands.items():
        for row in _options(command, context):
            users.setdefault(row, []).append(name)
    shared = {row: names for row, names in users.items() if len(names) > 2}
    overview = [
        (job, f"[`{name}`](#{name})", commands[name].get_short_help_str(100))
        for job, names in help.COMMANDS.items()
        for name in names
    ]
    parts = [HEAD, _table(("Job", "Command", "What it does"), overview)]
    for name, command in commands.items():
        own = [row for row in _options(command, context) if row not in shared]
        parts += [f"## {name}\n", _description(name, command, context), _table(("Option", "Meaning"), own)]
    rows = [
        (*row, "all" if len(names) == len(commands) else ", ".join(names)) for row, names in shared.items()
    ]
    parts += ["## Shared options\n", _table(("Option", "Meaning", "Commands"), rows)]
    return "\n".join(filter(None, parts))


def _options(command: click.Command, context: click.Context) -> list[tuple[str, str]]:
    records = (param.get_help_record(context) for param in command.params if isinstance(param, click.Option))
    return [(f"`{spelling}`", meaning) for spelling, meaning in filter(None, records)]


def _description(name: str, command: click.Command, context: click.Context) -> str:
    text, _, example = inspect.cleandoc(command.help or "").partition("\b\nExample:\n")
    usage = " ".join(["warnbudget", name, *command.collect_usage_pieces(context)])
    example, _, after = example.partition("\n\n\b\n")
    parts = [f"`{usage}`", text.replace("\b", "").strip(), f"```sh\n{textwrap.dedent(example)}\n```", after]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(heading: tuple[str, ...], rows: list) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (heading, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(heading), *lines[1:], ""]) if rows else ""


if __name__ == "__main__":
    print(page(), end="")
