"""What every command shares: --help in sections, and refusing an option that is given twice."""

import click

from warnbudget.cli import console
from warnbudget.support.words import listing, printable

COMMANDS = {
    "Every day": ("check", "update", "fix", "prove"),
    "Set up, and move to a new compiler": ("init", "bump", "suppress", "prune"),
    "Look closer": ("parse", "audit", "explain", "history"),
    "For CI and git": ("survey", "merge"),
}
# A command's other options are about its own job, and come first.
_SHARED_OPTIONS = {
    "Budget and lanes": ("--budget", "--config", "--lane", "--all-lanes", "--with"),
    "Reading": ("--compiler", "--root", "--build-dir", "--tee", "--newest-wins"),
    "Compiling": (
        "-p",
        "--jobs",
        "--codegen",
        "--extra-arg",
        "--timeout",
        "--cache",
        "--no-cache",
        "--codegen-for",
        "--refresh",
        "--scheduler",
        "--memory-per-job",
    ),
    "Output": ("--format", "--output", "--report", "--verbose", "--help"),
}
_OWN = "Options"
# A later value of these may override an earlier one, as in a shell alias. They decide no verdict.
_MAY_BE_OVERRIDDEN = ("--format", "--jobs", "--timeout", "--cache", "--scheduler", "--memory-per-job")


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click keeps only the last value of an option that is given twice, and does not say so."""
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        single = [option for option in options if not (option.is_flag or option.multiple)]
        repeatable = [click.Option([*option.opts, str(option.name)], multiple=True) for option in single]
        twin = click.Command(
            None, params=[*repeatable, *(option for option in options if option not in single)]
        )
        values = {} if ctx.resilient_parsing else twin.make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            if len(given := list(dict.fromkeys(values.get(str(option.name), ())))) > 1:
                name = max(option.opts, key=len)
                twice = printable(f"{name} takes one value, and is given {listing(map(repr, given))}")
                if name not in _MAY_BE_OVERRIDDEN:
                    raise click.UsageError(f"{twice}.", ctx)
                console.remarks([f"{twice}. The last one counts"])
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in (_OWN, *_SHARED_OPTIONS)}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                titles = (title for title, names in _SHARED_OPTIONS.items() if set(names) & set(option.opts))
                sections[next(titles, _OWN)].append(row)
        write_sections(formatter, sections)


def write_sections(formatter: click.HelpFormatter, sections: dict[str, list[tuple[str, str]]]) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)
