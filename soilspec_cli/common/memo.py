"""Results that several threads want, each computed once."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, Self, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")


class Memo:
    def __init__(self, size: int) -> None:
        self._entries: LRUCache[Hashable, tuple[Lock, list[Any]]] = LRUCache(size)
        self._lock = Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A thread that asks for what another is computing waits for that."""
        with self._lock:
            computing, found = self._entries.setdefault(key, (Lock(), []))
        with computing:
            if not found:
                found.append(compute())
        value: Value = found[0]
        return value

    def __deepcopy__(self, _: object) -> Self:
        return self  # so that an estimator's clones go on sharing it

    def __reduce__(self) -> tuple[type[Self], tuple[float]]:
        return type(self), (self._entries.maxsize,)  # another process starts afresh
