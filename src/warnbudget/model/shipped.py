"""The catalogue that ships with warnbudget."""

import json
from functools import cache
from pathlib import Path

from warnbudget.model.catalogue import Catalogue


@cache
def catalogue() -> Catalogue:
    return Catalogue(json.loads(Path(__file__).with_name("catalogue.json").read_bytes()))
