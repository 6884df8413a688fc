"""warnbudget explain"""

import click

from warnbudget.cli import console, help, options
from warnbudget.commands.explain import compare_flags, flag_facts
from warnbudget.project.project import Project
from warnbudget.project.root import find_budget
from warnbudget.report.data import as_json
from warnbudget.report.terminal import explain as screen
from warnbudget.support.outputs import protect


class _TakesAFlag(help.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would take -Wshadow for a cluster of options, so the dash is hidden behind a space."""
        return super().parse_args(ctx, [f" {word}" if word.startswith("-W") else word for word in args])


@click.command(
    "explain", cls=_TakesAFlag, short_help="Describe a flag, or list the flags that a release adds."
)
@click.argument("flag", required=False, type=options.FLAG)
@click.option("--from", "old", metavar="NAME|EXE", help="With --to: the compiler before a bump.")
@click.option("--to", "new", metavar="NAME|EXE", help="With --from: the compiler after the bump.")
@options.formats(["terminal", "json"])
@options.budget
@options.config
@options.verbose
def command(
    flag: str | None,
    old: str | None,
    new: str | None,
    form: str,
    output: str | None,
    budget: str | None,
    config: str | None,
) -> None:
    """Say which versions know a flag, how it nests and what turns it on; or list the flags that a bump adds.

    \b
    Example:
      warnbudget explain -Wno-unused-variable
      warnbudget explain --from clang-19 --to clang-23
    """
    protect([find_budget(budget)], [output])
    if flag and not (old or new):
        project = Project.open(budget)
        facts = flag_facts(flag, project.configs if project.budget else None, config)
        text = as_json.document(facts) if form == "json" else screen.of_flag(facts)
    elif old and new and not flag:
        found = compare_flags(old, new)
        lists = {"from": found.old.name, "to": found.new.name, "added": found.added, "removed": found.removed}
        text = as_json.document({"version": 1, **lists}) if form == "json" else screen.of_bump(found)
    else:
        raise click.UsageError("give either FLAG, or --from and --to.")
    console.result(text, output)
