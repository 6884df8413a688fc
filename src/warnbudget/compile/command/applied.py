"""The record that a generated CMake or meson file leaves in the build folder at configure time.

It says which options of the compile commands came from that file. So when the file changes, warnbudget can
work out the new commands itself, and the build folder need not be configured again.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from warnbudget.support.lazy_regex import lazy_regex

# CMake's are in warnbudget/. meson can write one only in the generated file's own subfolder.
_PLACES = ("warnbudget/*.applied", *(f"{'*/' * depth}warnbudget.applied" for depth in range(1, 5)))
# meson's configure_file() writes a C header, so both build systems use that syntax.
_FIELD = lazy_regex(r"^#define (\w+) ?(.*?)\r?$", re.M)


@dataclass(frozen=True)
class AppliedRecord:
    # Stands in the generated file too, and changes whenever its suppressions do.
    identity: str
    # For each language, the options that the file added.
    option_lists: tuple[tuple[str, ...], ...]
    # The CMake targets that got the options. None for meson, where the whole project does.
    targets: frozenset[str] | None
    # The sources that got the options a second time, after options of their own.
    repeated_for: frozenset[str]
    # The names of the folders from the top of the build down to the record.
    folder: tuple[str, ...]


def applied_records(home: str | Path) -> dict[str, AppliedRecord]:
    """The records in this build folder, by the real path of the generated file that left each."""
    is_meson = Path(home, "meson-info").is_dir()
    records = {}
    for path in (path for place in _PLACES[: None if is_meson else 1] for path in Path(home).glob(place)):
        fields: dict[str, list[str]] = {}
        for name, value in _FIELD.findall(os.fsdecode(path.read_bytes())):
            fields.setdefault(name.partition("_")[0], []).append(value)
        if fields.keys() >= {"file", "id"}:
            records[os.path.realpath(fields["file"][0])] = AppliedRecord(
                fields["id"][0],
                tuple(tuple(options.split()) for options in fields.get("options", ())),
                None if is_meson else frozenset(fields.get("target", ())),
                frozenset(fields.get("source", ())),
                path.parent.relative_to(home).parts,
            )
    return records
