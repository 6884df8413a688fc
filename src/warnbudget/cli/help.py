"""--help, with commands and options under the job that they serve."""

import click

COMMANDS = {
    "Keep within a budget": ("init", "check", "update", "merge"),
    "Know": ("parse", "survey", "audit", "explain", "history"),
    "Get green, and pay it down": ("suppress", "fix", "prune"),
}
# A command's other options are about its own job, and come first.
_SHARED_OPTIONS = {
    "Budget and lanes": ("--budget", "--config", "--lane", "--with"),
    "Reading": ("--compiler", "--root", "--build-dir", "--tee", "--newest-wins"),
    "Compiling": ("-p", "--jobs", "--codegen", "--extra-arg", "--timeout", "--cache", "--no-cache"),
    "Output": ("--format", "--output", "--report", "--verbose", "--help"),
}
_OWN = "Options"


class Command(click.Command):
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
