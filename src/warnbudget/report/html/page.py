"""Filling a template, and packing it with its style and script into one file."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from warnbudget.report.html import site_data
from warnbudget.report.html.facts import Fact
from warnbudget.report.inert import inert
from warnbudget.report.views import hotspots
from warnbudget.support.version import VERSION
from warnbudget.support.words import count, printable

GOOD, BAD, UNSURE = "good", "bad", "unsure"
_FOR_EVERY_PAGE = ("page.css", "copy.js")
# The scripts are joined in this order, and each may use those before it.
_FOR_SITES = (
    "sites.css",
    "data.js",
    "elements.js",
    "search.js",
    "filters.js",
    "site.js",
    "breakdown.js",
    "explorer.js",
)


def _shown(value: object) -> object:
    """Every value that a template prints passes through here, and is escaped afterwards."""
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.2f}"
    return value if isinstance(value, Markup) else printable(str(value))


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    finalize=_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters |= {"place": hotspots.place, "site_id": site_data.site_id, "count_of": count}


def render(
    command: str,
    title: str,
    tone: str,
    summary: str,
    facts: Sequence[Fact],
    sites: str = "",
    assets: Sequence[str] = (),
    **content: Any,
) -> str:
    """`command` names the template, `sites` is from `site_data`, and `assets` are further files to pack."""
    names = [*_FOR_EVERY_PAGE, *(_FOR_SITES if sites else ()), *assets]
    style = _joined("styles", (name for name in names if name.endswith(".css")))
    script = '"use strict";\n' + _joined("scripts", (name for name in names if name.endswith(".js")))
    page = _templates.get_template(f"{command}.html.j2").render(
        content,
        command=command,
        title=title,
        tone=tone,
        summary=summary,
        facts=facts,
        version=VERSION,
        sites=Markup(sites),
        style=Markup(style),
        script=Markup(script),
        # The page's policy lets this one script run, and nothing load.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return inert(page)


def _joined(folder: str, names: Iterable[str]) -> str:
    shipped = resources.files(__package__) / folder
    return "\n".join((shipped / name).read_text("utf-8") for name in names)
