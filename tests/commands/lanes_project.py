"""A small project whose lanes each have a compilation database of their own."""

import json
import os

from support import BUDGET, need, run, write

import warnbudget

DEBUG, RELEASE = "-g", "-O2 -DNDEBUG"


def configure(folder, command, *sources):
    need(command.split()[0])
    entries = [
        {"directory": os.getcwd(), "file": source, "command": f"{command} -c {source} -o {folder}/{source}.o"}
        for source in sources or ["a.c"]
    ]
    write(f"{folder}/compile_commands.json", json.dumps(entries))


def adopt(options="-Wall", *sources):
    """Three lanes: clang 19 Debug and Release, and gcc."""
    configure("build/debug", f"clang-19 {DEBUG} {options}", *sources)
    configure("build/release", f"clang-19 {RELEASE} {options}", *sources)
    configure("build/gcc", "gcc -Wall", *sources)
    return run("init", *(f"--lane={name}=build/{name}" for name in ("debug", "release", "gcc")))


def configs():
    return warnbudget.load_configs(BUDGET)


def numbers(flag):
    return {name: config.flags[flag].total for name, config in configs().items() if flag in config.flags}
