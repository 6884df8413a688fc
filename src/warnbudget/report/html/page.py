"""The frame and the parts that every page shares."""

import base64
import hashlib
import html
import json
import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from warnbudget.model.site import Site
from warnbudget.report.inert import inert
from warnbudget.support.words import clip, printable

_MOST_BARS = 10


def text(value: object) -> str:
    return html.escape(printable(f"{value:,}" if isinstance(value, int) else str(value)))


def page(title: str, tone: str, summary: str, sections: Iterable[str]) -> str:
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "sites.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return inert(
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>warnbudget: {text(title)}</title>\n<style>{style}</style></head>\n"
        f'<body><main><header class="{tone}"><p class="brand">warnbudget</p><h1>{text(title)}</h1>'
        f"<p>{text(summary)}</p></header>\n{''.join(sections)}</main><script>{script}</script></body></html>\n"
    )


def section(title: str, body: str) -> str:
    return f"<section><h2>{text(title)}</h2>{body}</section>\n" if body else ""


def bullets(title: str, items: Sequence[str], most: int = 20) -> str:
    shown = [*items[:most], *([f"and {len(items) - most:,} more"] if len(items) > most else [])]
    return section(
        title, "".join(f"<li>{text(item)}</li>" for item in shown).join(["<ul>", "</ul>"]) if items else ""
    )


def table(heading: Sequence[str], rows: Iterable[str]) -> str:
    """A heading that starts with `#` is over numbers."""
    head = "".join(
        f'<th scope="col" class="{"n" * name.startswith("#")}">{name.lstrip("#")}</th>' for name in heading
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        body
        and f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def number(value: int) -> str:
    return f'<td class="n">{value:,}</td>'


def flag_cell(flag: str, has_sites: bool, note: str = "") -> str:
    name = f'<button class="flag" data-flag="{text(flag)}">{text(flag)}</button>' if has_sites else text(flag)
    return f'<th scope="row" class="mono">{name}{f"<small>{text(note)}</small>" if note else ""}</th>'


def tag(word: str | None, tone: str) -> str:
    return f'<td><span class="tag {tone}">{text(word)}</span></td>' if word else "<td></td>"


def bar(scale: int, *parts: tuple[str, int]) -> str:
    """Segments side by side, each (class, size)."""
    spans = (
        f'<i class="{kind}" style="width:{100 * size / scale:.2f}%"></i>' for kind, size in parts if size > 0
    )
    return f'<td class="bar" aria-hidden="true"><div>{"".join(spans)}</div></td>'


def legend(*kinds: tuple[str, str]) -> str:
    keys = "".join(f'<span><i class="{kind}"></i>{label}</span>' for kind, label in kinds)
    return f'<p class="legend" aria-hidden="true">{keys}</p>'


def breakdowns(sites: Sequence[Site], is_hot: Callable[[Site], bool]) -> str:
    directories = _breakdown("Directory", sites, is_hot, lambda site: [_directory(site)])
    targets = _breakdown("Target", sites, is_hot, lambda site: site.targets)
    return f'<div class="pair">{section("Directories", directories)}{section("GPU targets", targets)}</div>'


def site_list(sites: Iterable[tuple[Site, str]]) -> str:
    """Each site with its state. The script draws one page of them at a time."""
    rows = [
        [
            state,
            site.label,
            printable(site.path or ""),
            site.line or 0,
            site.column or 0,
            printable(clip(site.message, 600)),
            printable(site.source or ""),
            site.occurrences,
            printable(" ".join(site.targets)),
        ]
        for site, state in sites
    ]
    data = json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c").replace("#", "\\u0023")
    controls = Path(__file__).with_name("sites.html").read_text("utf-8")
    return section(
        "Sites", f'{controls}<script type="application/json" id="data">{data}</script>' if rows else ""
    )


def _directory(site: Site) -> str:
    return (posixpath.dirname(site.path) or ".") if site.path else "(no file)"


def _breakdown(
    heading: str,
    sites: Sequence[Site],
    is_hot: Callable[[Site], bool],
    names: Callable[[Site], Iterable[str]],
) -> str:
    every = Counter(name for site in sites for name in names(site))
    hot = Counter(name for site in sites if is_hot(site) for name in names(site))
    scale = max(every.values(), default=1)
    rows = [
        f'<th scope="row" class="mono">{text(name).replace("/", "/<wbr>")}</th>{number(total)}'
        + bar(scale, ("within", total - hot[name]), ("over", hot[name]))
        for name, total in every.most_common(_MOST_BARS)
    ]
    rest = f'<p class="muted">and {len(every) - _MOST_BARS:,} more</p>' if len(every) > _MOST_BARS else ""
    return table([heading, "#Sites", ""], rows) + rest
