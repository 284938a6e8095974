"""Where GONG keeps its full-disk magnetograms, and which is nearest to a time."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta

from napari_edgeattnet.frames.names import SITE_LETTERS, magnetogram_time

KINDS = "zqa", "bqa"  # the first has its zero point corrected
_DAY = timedelta(days=1)


def folder_url(archive: str, site: str, kind: str, day: date) -> str:
    """`archive` is that of the H-alpha frames, beside which the magnetograms' lies."""
    return f"{archive.removesuffix('/HA')}/oQR/{kind}/{day:%Y%m}/{site}{kind}{day:%y%m%d}"


def magnetogram_url(archive: str, name: str) -> str | None:
    if (taken := magnetogram_time(name)) is None:
        return None
    return f"{folder_url(archive, name[:2], name[2:5], taken)}/{name}.fits.gz"


def nearest_magnetogram(
    moment: datetime, listing: Callable[[str, str, date], list[str]]
) -> str | None:
    """From any site, on that day or the next nearest. `listing` takes a site, a kind and a day."""

    def gap(name: str) -> timedelta:
        return abs((magnetogram_time(name) or datetime.max) - moment)

    since_midnight = moment - datetime.combine(moment.date(), time())
    other = moment + _DAY * (1 if since_midnight > _DAY / 2 else -1)
    for kind in KINDS:
        names = [name for site in SITE_LETTERS for name in listing(site, kind, moment.date())]
        if min(map(gap, names), default=_DAY) > min(since_midnight, _DAY - since_midnight):
            names += [name for site in SITE_LETTERS for name in listing(site, kind, other.date())]
        if names:
            return min(names, key=gap)
    return None
