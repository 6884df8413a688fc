"""The options that commands share."""

import os
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, TypeVar

import click

from warnbudget.budget.document import DEFAULT_PATH
from warnbudget.budget.user_values import config_name, parse_date, real_reason
from warnbudget.cli import console
from warnbudget.model import flags
from warnbudget.model.site import TARGET
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.words import printable

Command = TypeVar("Command", bound=Callable[..., Any])
LOGGING_VARIABLE = "WARNBUDGET_LOGGING"
_ON = ("1", "true", "t", "yes", "y", "on", "enable", "enabled")
_OFF = ("0", "false", "f", "no", "n", "off", "disable", "disabled", "")


class Parsed(click.ParamType[Any]):
    """An option's type from a function that raises WarnbudgetError or ValueError."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except (WarnbudgetError, ValueError) as error:
            self.fail(printable(str(error)), param, ctx)


def _future_date(text: str) -> date:
    day = parse_date(text)
    if day is None or day < date.today():
        raise ValueError(f"'{text}' must be a date written YYYY-MM-DD, today or later")
    return day


def _target(text: str) -> str:
    name = text.strip().lower().partition(":")[0]  # gfx90a:xnack+ prints as gfx90a.
    if not TARGET.fullmatch(name):
        raise ValueError(f"'{text}' is not a target such as host, gfx90a or sm_80")
    return name


def _set_logging(ctx: click.Context, _: click.Parameter, given: bool) -> None:
    setting = os.environ.get(LOGGING_VARIABLE, "").strip()
    if setting.lower() not in _ON + _OFF and not ctx.resilient_parsing:
        raise click.UsageError(
            f"{LOGGING_VARIABLE} is '{printable(setting)}'. "
            "It must be 1, true, yes or on, or 0, false, no or off."
        )
    if given or setting.lower() in _ON:
        console.explain_decisions()


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def formats(names: Iterable[str]) -> Callable[[Command], Command]:
    """--format, with the first name as its default, and --output."""
    choices = list(names)
    return together(
        click.option(
            "--format", "form", type=click.Choice(choices), default=choices[0], help=f"Default: {choices[0]}."
        ),
        click.option(
            "-o", "--output", type=click.Path(), metavar="FILE", help="Write here instead of stdout."
        ),
    )


FLAG, TARGET_NAME = Parsed("flag", flags.parse_flag), Parsed("target", _target)
LOG = click.Path(readable=False)

verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_set_logging,
    help=f"Explain each decision on stderr (or set {LOGGING_VARIABLE}=1).",
)
budget = click.option(
    "-b",
    "--budget",
    type=click.Path(),
    metavar="FILE",
    help=f"The budget. Default: {DEFAULT_PATH}, here or in a folder above.",
)
config = click.option(
    "--config",
    type=Parsed("name", config_name),
    envvar="WARNBUDGET_CONFIG",
    help="The lane's name in the budget (or set WARNBUDGET_CONFIG). Default: found from the input.",
)
lanes = together(
    click.option(
        "--config",
        "configs",
        multiple=True,
        type=Parsed("name", config_name),
        envvar="WARNBUDGET_CONFIG",
        help="Only this lane; repeatable (or set WARNBUDGET_CONFIG). Default: each lane that is here.",
    ),
    click.option("--all-lanes", is_flag=True, help="Exit 4 if one of the budget's lanes is not here."),
)
root = click.option(
    "--root",
    "roots",
    multiple=True,
    type=click.Path(),
    metavar="DIR",
    help="The project's root, which paths start from; repeatable. Default: the top of the git checkout.",
)
reading = together(
    root,
    click.option(
        "--build-dir",
        type=click.Path(),
        metavar="DIR",
        help="The folder that the log's relative paths start from.",
    ),
    click.option(
        "--compiler",
        metavar="NAME|EXE",
        help="The compiler that wrote the log, such as clang-22. With -p, the one to compile with.",
    ),
    verbose,
)


def reason_and_date(required: bool = False) -> Callable[[Command], Command]:
    return together(
        click.option(
            "--reason",
            required=required,
            type=Parsed("text", real_reason),
            help="The reason for the change, which is saved in the budget.",
        ),
        click.option(
            "--expires",
            type=Parsed("date", _future_date),
            help="The last day (YYYY-MM-DD) on which `check` allows these warnings.",
        ),
    )
