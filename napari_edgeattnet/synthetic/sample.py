"""The frames of `edgeattnet review --sample`."""

from pathlib import Path

from napari_edgeattnet.files import user_folder
from napari_edgeattnet.synthetic.sun import generate_sun


def sample_folder() -> Path:
    """A folder of three synthetic frames, written on first use."""
    folder = user_folder() / "synthetic-sample"
    for seed in (1, 2, 3):
        path = folder / f"synthetic-sun-{seed}.fits"
        if not path.exists():
            generate_sun(seed).write_fits(path)
    return folder
