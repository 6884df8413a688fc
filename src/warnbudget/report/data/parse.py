"""What `parse` lists, for programs: the sites, or with --by their sums."""

from warnbudget.commands.parse import Selection
from warnbudget.project.warnings.grouping import Group
from warnbudget.report.data import as_csv, as_gcc, as_json

_COLUMNS = (
    "flag",
    "path",
    "line",
    "column",
    "message",
    "severity",
    "occurrences",
    "targets",
    "unit",
    "source",
)


def json(selection: Selection) -> str:
    if not selection.by:
        return as_json.of_snapshot(selection.snapshot)
    return as_json.document({"version": as_json.VERSION, "groups": map(Group._asdict, selection.groups)})


def jsonl(selection: Selection) -> str:
    if not selection.by:
        return as_json.of_sites(selection.part)
    return "".join(f"{as_json.line(group._asdict())}\n" for group in selection.groups)


def csv(selection: Selection) -> str:
    if selection.by:
        return as_csv.table(Group._fields, selection.groups)
    return as_csv.table(
        _COLUMNS, ([getattr(site, name) for name in _COLUMNS] for site in selection.part.sites)
    )


def gcc(selection: Selection) -> str:
    return as_gcc.lines(sorted(selection.part.sites, key=lambda site: site.order), selection.project)
