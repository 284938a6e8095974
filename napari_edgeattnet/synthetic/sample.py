"""The frames of `edgeattnet review --sample`."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

from napari_edgeattnet.files import user_folder
from napari_edgeattnet.synthetic.lifelike import lifelike
from napari_edgeattnet.synthetic.sun import generate_sun

_START = datetime(2020, 6, 6, 6)  # when the Earth is over the Sun's equator


def sample_folder() -> Path:
    """One synthetic Sun twice, six hours apart, and another; written on first use."""
    folder = user_folder() / "sample"

    def write(seed: int, hours: int) -> None:
        time = _START + timedelta(days=182 * (seed - 1), hours=hours)
        path = folder / f"synthetic-{time:%Y%m%d_%H%M%S}.fits"
        if not path.exists():
            lifelike(generate_sun(seed, hours=hours), seed).write_fits(path, time)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, (1, 1, 2), (0, 6, 0)))
    return folder
