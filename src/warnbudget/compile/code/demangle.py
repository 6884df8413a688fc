"""The names of functions and variables as they are in the source."""

import shutil
import subprocess
from collections.abc import Iterable

# LLVM's knows newer manglings. GNU's comes with the linker, so nearly every machine has it.
_PROGRAMS = ("llvm-cxxfilt", "c++filt")


def demangled(symbols: Iterable[str]) -> dict[str, str]:
    """Such as `f(int)` for `_Z1fi`. Without a demangler on PATH, each symbol stands for itself."""
    names = {symbol: symbol for symbol in symbols}
    mangled = [symbol for symbol in names if symbol.startswith("_Z") and symbol.isprintable()]
    for program in filter(None, map(shutil.which, _PROGRAMS)):
        if mangled:
            text = "".join(f"{symbol}\n" for symbol in mangled)
            done = subprocess.run([program, "-n"], input=text.encode(), capture_output=True, check=False)
            names.update(zip(mangled, done.stdout.decode(errors="replace").splitlines(), strict=False))
            mangled = [symbol for symbol in mangled if names[symbol] == symbol]
    return names
