"""The one kind of error that is shown to people."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError


class InputError(ValueError):
    """Something a person can put right. The message is one line that names the cause."""


def cause_of(error: BaseException) -> str:
    """A library's exception as one line."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return f"{place}: {first['msg']}" if place else first["msg"]
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return " ".join(str(error).split()) or type(error).__name__


@contextmanager
def blaming(subject: Path | str, *kinds: type[Exception]) -> Iterator[None]:
    """Report a failure inside the block as an InputError that names `subject`."""
    expected: tuple[type[Exception], ...] = (OSError, ValueError, *kinds)
    try:
        yield
    except expected as error:
        raise InputError(f"{subject}: {cause_of(error)}") from error
