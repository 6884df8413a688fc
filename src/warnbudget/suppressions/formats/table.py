"""The formats that `suppress` writes."""

from warnbudget.suppressions.formats import as_json, cmake, make, mappings, meson, options, pragma

# The command line takes the first entry of FORMATS as the default of --format.
DEFAULT = "flags"
FORMATS = {
    DEFAULT: options.LINE,
    "rsp": options.RESPONSE_FILE,
    "cmake": cmake.FORMAT,
    "meson": meson.FORMAT,
    "make": make.FORMAT,
    "pragma": pragma.HEADER,
    "pragma-push": pragma.PUSH,
    "pragma-pop": pragma.POP,
    "mappings": mappings.FORMAT,
    "json": as_json.FORMAT,
}
