"""How the engine's loops are compiled."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

SOURCES = ("compiled", "kernel", "query", "scoring", "segment", "sheets", "shortlist", "suits")
_text = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in SOURCES)
VERSION = sha256(_text).hexdigest()[:12]


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and keep the machine code on disk.

    Numba's cache notices edits only to the function's own file, and would go on running an old
    formula. It files code by name, so the name carries a digest of every source compiled in.
    """
    function.__qualname__ += f"_{VERSION}"
    return numba.njit(cache=True, error_model="numpy")(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let compiled code call a function, at no cost for the call. Python still gets it as it is."""
    return register_jitable(forceinline=True, error_model="numpy")(function)
