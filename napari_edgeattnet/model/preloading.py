"""Loading torch's libraries without stopping the other threads."""

import ctypes
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def preload_torch() -> None:
    """`import torch` keeps the interpreter for a third of a second while it loads them.

    A foreign function lets go of it. If this fails, the import loads them as it always does.
    """
    if sys.platform != "linux" or "torch" in sys.modules:
        return
    spec, dlopen = find_spec("torch"), getattr(ctypes.CDLL(None), "dlopen", None)
    if spec and spec.origin and dlopen:
        libraries = Path(spec.origin).parent / "lib"
        dlopen.restype = ctypes.c_void_p
        if dlopen(bytes(libraries / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
            dlopen(bytes(libraries / "libtorch_python.so"), os.RTLD_LAZY)
