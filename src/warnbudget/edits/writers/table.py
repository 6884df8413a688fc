"""Which writer takes which flag."""

from warnbudget.edits.writers import fallthrough, override, unused_parameter
from warnbudget.edits.writers.casts import conversion, old_style_cast
from warnbudget.edits.writers.request import EditRequest, NoEdit, Writer, WrittenEdit
from warnbudget.model.site import Site

_WRITERS: dict[str, Writer] = {
    flag: module.write
    for module in (conversion, fallthrough, old_style_cast, override, unused_parameter)
    for flag in module.FLAGS
}
WRITTEN_FLAGS = frozenset(_WRITERS)


def has_writer(site: Site) -> bool:
    return site.label in _WRITERS


def write_edits(request: EditRequest) -> list[WrittenEdit] | str:
    """The edits to try for the site, the best first, or a sentence that says why there are none."""
    try:
        return _WRITERS[request.site.label](request)
    except NoEdit as reason:
        return str(reason)
