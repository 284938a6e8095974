"""The catalogue's CPU time with and without magnetograms, for 32 and 320 frames.

The labelled frames are repeated two hours apart. Each gets a full-disk magnetogram of its own,
which is the dearest case: the real one of 2010, with its date changed.
"""

import os
import subprocess
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from astropy.io import fits
from real_data import DATA, LABELS, file_of
from timing import EDGEATTNET

from napari_edgeattnet.coco import read_records, write_records


def cpu_seconds(*arguments):
    before = sum(os.times()[2:4])
    subprocess.run([*EDGEATTNET, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - before


def write_series(folder, repeats):
    records = []
    (folder / "magnetograms").mkdir()
    with fits.open(DATA / "magnetic" / "bbzqa100608t2004.fits.gz", scale_back=True) as disk:
        for record in read_records(LABELS):
            for repeat in range(repeats):
                time = record.time + timedelta(hours=2 * repeat)
                name = f"{time:%Y%m%d%H%M%S}Bh"
                (folder / f"{name}.jpeg").symlink_to(file_of(record).absolute())
                image = record.image | {"file_name": f"{name}.jpeg", "id": f"a-{name}"}
                records.append(replace(record, image=image, name=None))
                disk[0].header.update({"DATE-OBS": f"{time:%Y/%m/%d}", "TIME-OBS": f"{time:%T}"})
                disk.writeto(folder / "magnetograms" / f"{name}.fits.gz")
    write_records(records, folder / "labels.json")
    return len(records)


for repeats in (1, 10):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = write_series(folder, repeats)
        command = "catalog", folder / "labels.json", "-o", folder / "out.ecsv"
        plain = cpu_seconds(*command)
        mapped = cpu_seconds(*command, "--magnetograms", folder / "magnetograms")
        print(
            f"{count} frames: {plain:.1f} s; with maps {mapped:.1f} s, {mapped / plain:.2f} ×",
            flush=True,
        )
