"""Placing sites in a diff."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from warnbudget.model.site import Diagnostic, Site

_FAR = 1 << 40


@dataclass(frozen=True)
class Changes:
    """The changed lines of each file, under the names that sites have for them."""

    lines: Mapping[str, Sequence[range]]

    def touch(self, place: Diagnostic) -> bool:
        return place.line is not None and any(
            place.line in span for span in self.lines.get(place.path or "", ())
        )

    def distance(self, site: Site) -> int:
        """Smaller for a site that the change more likely caused from another line."""
        if any(map(self.touch, site.notes)):
            return 0
        if spans := self.lines.get(site.path or ""):
            line = site.line or 0
            return min(max(span.start - line, line - span.stop + 1, 1) for span in spans)
        return _FAR if site.unit in self.lines else 2 * _FAR
