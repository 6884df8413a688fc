import copy
import json
import re
from importlib.resources import files
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator
from support import DATA

from warnbudget import WarnbudgetError
from warnbudget.budget import document, emit
from warnbudget.budget.model import GENERATED_FORMATS
from warnbudget.model.site import TARGET
from warnbudget.suppressions.formats.table import FORMATS

SCHEMA = json.loads(files("warnbudget.budget").joinpath("budget.schema.json").read_text())
VALIDATOR = Draft7Validator(SCHEMA)
FIXTURES = ["version-1/budget.yaml", "version-2/budget.yaml", "version-2/lanes.yaml"]
TEXTS = [(DATA / name).read_text() for name in FIXTURES]
# The loader takes any scalar for text.
TEXT_KEYS = ("reason", "ignore", "paths", "spellings", "build", "executable", "compiler_version", "path")
GONE = object()


def as_json(text):
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


def refusal(data):
    try:
        document.parse(json.dumps(data).encode(), Path("b.yaml"))
    except WarnbudgetError as error:
        return str(error)
    return None


def places(value, path=()):
    if path[-1:] == ("generate",):
        yield from places(value[0], (*path, 0))
    for key, item in value.items() if isinstance(value, dict) else ():
        yield *path, key
        yield from places(item, (*path, key))


def with_value(data, path, value):
    data = parent = copy.deepcopy(data)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    if value is GONE:
        del parent[path[-1]]
    return data


@pytest.mark.parametrize("text", TEXTS, ids=FIXTURES)
def test_the_fixtures_and_what_warnbudget_writes_are_valid(text):
    Draft7Validator.check_schema(SCHEMA)
    VALIDATOR.validate(as_json(text))
    VALIDATOR.validate(as_json(emit.new_file(document.parse(text.encode(), Path("b.yaml")).configs)))


@pytest.mark.parametrize("text", TEXTS, ids=FIXTURES)
def test_the_schema_and_the_loader_agree_on_each_change_of_one_key(text):
    whole, parents = as_json(text), set()
    for place in places(whole):
        changes = [(place, value) for value in (GONE, None, {}, [[]])]
        if place[-1] not in TEXT_KEYS:
            changes += [(place, value) for value in (-1, 0, 1.5, "%")]
        if place[:-1] not in parents:
            parents.add(place[:-1])
            changes += [
                ((*place[:-1], key), {}) for key in ("!odd", "targets", "configs", "flags", "suppress")
            ]
        for path, value in changes:
            data = with_value(whole, path, value)
            why = refusal(data)
            # A schema cannot compare two values.
            if "compiler_flags was not recorded" not in (why or ""):
                assert VALIDATOR.is_valid(data) == (why is None), (path, value, why)


@pytest.mark.parametrize(
    ("definition", "text"),
    [
        ("version1", "{version: 1, x: 1}"),
        ("version2", "{version: 2, x: 1}"),
        ("config", "{version: 2, configs: {a: {x: 1}}}"),
        ("allowance", "{version: 2, configs: {a: {flags: {nrvo: {x: 1}}}}}"),
        ("suppression", "{version: 1, suppress: {nrvo: {x: 1}}}"),
        ("generatedFile", "{version: 1, generate: [{x: 1}]}"),
        ("avalanche", "{version: 1, avalanche: {x: 1}}"),
        ("compiler_flags", "{version: 1, compiler_flags: {x: 1}}"),
    ],
)
def test_the_schema_has_the_keys_that_the_loader_allows(definition, text):
    allowed = re.search("Allowed: (.*)", refusal(as_json(text)))[1]
    assert set(allowed.split(", ")) == SCHEMA["definitions"][definition]["properties"].keys()


def test_the_schema_has_the_loaders_targets():
    assert SCHEMA["definitions"]["target"]["pattern"] == f"^(?:{TARGET.pattern})$"


def test_the_schema_and_the_loader_have_every_format_of_suppress():
    in_schema = SCHEMA["definitions"]["generatedFile"]["properties"]["format"]["enum"]
    assert in_schema == list(GENERATED_FORMATS) == list(FORMATS)
