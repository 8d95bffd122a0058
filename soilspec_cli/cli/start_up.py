"""Starting quickly: a short command spends most of its time importing. This changes the whole
process, so only the command does it, and the package never does."""

import atexit
import gc
import importlib
import os
import sys
from types import ModuleType
from typing import Any

from soilspec_cli.common.hosting import HOSTING

YOUNG_OBJECTS = 200_000  # between collections; importing makes many, and no garbage


class _Deferred(ModuleType):
    """Stands in for a module until something in it is wanted. A lazy loader would not do, since
    a plain `import` statement sets that off."""

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


def hurry() -> None:
    HOSTING.is_command = True
    # scikit-learn imports this, which takes a third of a second, for estimators that we never use.
    sys.modules.setdefault("scipy.stats", _Deferred("scipy.stats"))
    # OpenBLAS's idle threads spin for 2 to this power cycles, on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # the system takes the memory back quicker
