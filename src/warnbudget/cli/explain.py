"""warnbudget explain"""

import click

from warnbudget.cli import console, options
from warnbudget.model.shipped import catalogue
from warnbudget.report.data import as_json
from warnbudget.report.terminal import explain as explanation
from warnbudget.support.errors import WarnbudgetError
from warnbudget.support.files import protect
from warnbudget.support.words import listing, nearest
from warnbudget.workflows.inputs import budget_path, identify, optional_budget


class _TakesAFlag(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would take -Wshadow for a cluster of options, so the dash is hidden behind a space."""
        return super().parse_args(ctx, [f" {word}" if word.startswith("-W") else word for word in args])


@click.command("explain", cls=_TakesAFlag, short_help="What is known about a flag, or what a bump adds.")
@click.argument("flag", required=False, type=options.FLAG)
@click.option("--from", "old", metavar="NAME|EXE", help="With --to: the compiler before a bump.")
@click.option("--to", "new", metavar="NAME|EXE", help="The compiler after it.")
@options.formats(["terminal", "json"])
@options.budget
@options.verbose
def command(
    flag: str | None, old: str | None, new: str | None, form: str, output: str | None, budget: str | None
) -> None:
    """Say which versions know a flag, how it nests and what turns it on; or list the flags that a bump adds.

    \b
    Example:
      warnbudget explain -Wno-unused-variable
      warnbudget explain --from clang-19 --to clang-23
    """
    protect([budget_path(budget)], [output])
    if flag and not (old or new):
        console.result(_of_flag(flag, budget, form), output)
    elif old and new and not flag:
        console.result(_of_bump(old, new, form), output)
    else:
        raise click.UsageError("give either FLAG, or --from and --to.")


def _of_flag(flag: str, budget: str | None, form: str) -> str:
    current = optional_budget(budget)
    facts = explanation.flag_facts(flag, current.budget if current else None, catalogue())
    if not any(facts[key] for key in ("versions", "gcc", "budget", "suppression")):
        versions = catalogue().versions
        near = listing(nearest(flag, catalogue().names, most=3), last="or")
        hint = f" Did you mean {near}?" if near else ""
        raise WarnbudgetError(f"{flag} is no warning flag of clang {versions[0]} to {versions[-1]}.{hint}")
    return as_json.document(facts) if form == "json" else explanation.of_flag(facts, current is not None)


def _of_bump(old: str, new: str, form: str) -> str:
    compilers = [identify(old), identify(new)]
    known = []
    for compiler in compilers:
        if (flags := catalogue().flags_of(compiler)) is None:
            versions = catalogue().versions
            raise WarnbudgetError(
                f"{compiler.name} is not in the catalogue, which has clang {versions[0]} to {versions[-1]}. "
                "Give the path of its executable."
            )
        known.append(flags)
    names = [compiler.name for compiler in compilers]
    added, removed = sorted(known[1] - known[0]), sorted(known[0] - known[1])
    if form == "json":
        return as_json.document(
            {"version": 1, "from": names[0], "to": names[1], "added": added, "removed": removed}
        )
    return explanation.of_bump(
        names[0], names[1], added, removed, catalogue(), catalogue().version_of(compilers[1])
    )
