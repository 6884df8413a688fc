"""What the tests of experiments share."""

import contextlib
import os
import shlex

from support import need, write, write_database

from warnbudget.experiment.experiment import Experiment
from warnbudget.experiment.variant import Variant
from warnbudget.project.lanes.for_proof import open_lanes
from warnbudget.project.project import Project

BARE_HIP = "-x hip -nogpuinc -nogpulib --offload-arch=gfx90a --offload-arch=gfx1030"
DEVICE = "__attribute__((device))"
KERNEL_LAUNCH = (
    "struct dim3 { unsigned x, y, z; };\n"
    'extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);\n'
)


def configure(command, *sources, directory="."):
    compiler, *options = shlex.split(command)
    commands = ([need(compiler), *options, "-c", os.path.abspath(source)] for source in sources)
    write_database(*commands, directory=directory)


@contextlib.contextmanager
def experiment_on(*folders):
    with open_lanes(Project.open(), folders or ["."]) as opened:
        yield Experiment(opened.session, opened.lanes)


def edited(contents):
    return Variant({os.path.realpath(path): text.encode() for path, text in contents.items()})


def compare_edits(command, cases, suffix=".cpp"):
    """Each case is (source, old text, new text). They share one session, which makes them cheap."""
    for name, (source, old, _) in cases.items():
        assert old in source, name
        write(name + suffix, source)
    configure(command, *(name + suffix for name in cases))
    with experiment_on() as experiment:
        trials = {}
        for unit in experiment.units:
            source, old, new = cases[unit.name.removesuffix(suffix)]
            trials[edited({unit.name: source.replace(old, new)})] = [unit]
        differences = [found for [found] in experiment.compare_all(trials).values()]
    return {found.unit.name.removesuffix(suffix): found for found in differences}
