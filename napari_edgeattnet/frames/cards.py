"""A FITS header's cards, read leniently: old headers bend the standard."""

import math
from typing import Any

lazy from astropy.io import fits


class Cards:
    """The cards of some headers, of which the first to have a card counts."""

    def __init__(self, *headers: fits.Header) -> None:
        self._headers = headers

    def __contains__(self, key: str) -> bool:
        return any(key in header for header in self._headers)

    def text(self, *keys: str) -> str:
        """The first of these cards that holds something; or nothing."""
        values = (self._value(key) for key in keys)
        return next(filter(None, (str(one).strip() for one in values if one is not None)), "")

    def number(self, key: str, default: float = math.nan) -> float:
        """The default where the card is absent or blank, and NaN where it holds no number."""
        try:
            return float(self.text(key) or default)
        except ValueError:
            return math.nan

    def is_readable(self, key: str) -> bool:
        return self._value(key) not in (None, _DAMAGED)

    def comment(self, key: str) -> str:
        if not self.is_readable(key):
            return ""
        return next(str(header.comments[key]) for header in self._headers if key in header)

    def _value(self, key: str) -> Any:
        try:  # astropy parses a card only when it is asked for
            return next((header[key] for header in self._headers if key in header), None)
        except fits.VerifyError:
            return _DAMAGED


_DAMAGED = "unreadable"
