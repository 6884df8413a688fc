"""Old names, until their users have moved to Project."""

from pathlib import Path

from warnbudget.model.compiler import Compiler
from warnbudget.project.find_build import is_built_with as is_built_with
from warnbudget.project.find_generated import GeneratedFile as GeneratedFile
from warnbudget.project.find_generated import find_generated_file
from warnbudget.project.inputs import Input


def likeliest_build(given: Input, compiler: Compiler | None) -> str | None:
    return given._project.build_for(given, compiler)


def generated_file(top: Path, source: str | None) -> GeneratedFile:
    return find_generated_file(top, source)
