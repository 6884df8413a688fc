"""The cores and the memory that this process may use."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_SIZE = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([MGT])(?:i?B)?", re.I | re.A)
# For cgroup versions 2 and 1: the mount, then the files with the limit and the use, then the key in
# memory.stat for the file cache that the kernel gives back before it kills anything.
_CGROUP_FILES = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    "memory": (
        "sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
}


def cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def parse_size(text: str) -> int:
    """The bytes in `4G`, `1.5GiB` or `500MB`. Each unit is a power of 1,024."""
    found = _SIZE.fullmatch(text.strip())
    size = int(float(found[1]) * 1024 ** (2 + "MGT".index(found[2].upper()))) if found else 0
    if not size:
        raise ValueError(f"'{text}' must be a size above zero with its unit, such as 4G or 500M")
    return size


def available_memory(top: Path = Path("/")) -> int:
    """The bytes that new processes can have: the machine's, or less under a container's or a job's limit."""
    try:
        machine = _number(top / "proc/meminfo", "MemAvailable:") * 1024
    except (OSError, ValueError):  # Not Linux.
        machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(0, min([machine, *_room_in_cgroups(top)]))


def _room_in_cgroups(top: Path) -> Iterator[int]:
    """A limit can be on our own control group or on any above it."""
    memberships = top / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, path = line.split(":", 2)
        for controller in _CGROUP_FILES.keys() & controllers.split(","):
            mount, limit, use, reclaimable = _CGROUP_FILES[controller]
            group = Path(path.lstrip("/"))
            for folder in (top / mount / level for level in (group, *group.parents)):
                with contextlib.suppress(OSError, ValueError):  # No such group here, or its limit is "max".
                    room = _number(folder / limit) - _number(folder / use)
                    yield room + _number(folder / "memory.stat", reclaimable)


def _number(file: Path, key: str | None = None) -> int:
    """The number after `key` in the file, or the first number."""
    words = file.read_text().split()
    return int(words[words.index(key) + 1 if key else 0])
