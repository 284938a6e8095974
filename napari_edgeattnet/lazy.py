"""Values derived on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):  # noqa: N801
    """functools.cached_property without its lock.

    Before Python 3.12 that lock is shared by all instances, so the window would wait for a
    worker that is preparing another frame.
    """

    def __init__(self, derive: Callable[[Any], T]) -> None:
        self._derive = derive
        self.__doc__ = derive.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._derive.__name__] = self._derive(instance)
        return value
