"""What `describe` counts as a barb: how many in human outlines, and how truly in generated ones.

The figures of corrections.py and annotator.py rest on this, so it must match the first release's.
"""

from collections import Counter

from folds import RECORDS
from hand import lacking

from napari_edgeattnet.filaments import Filament, Outline
from napari_edgeattnet.synthetic import generate_sun

human = [Filament(one.outline) for record in RECORDS.values() for one in record.labels.filaments]
print(f"{sum(len(one.barbs) for one in human)} barbs in {len(human)} human outlines")

counts = Counter()
for sun in (generate_sun(seed, filaments=30, farthest=0.85) for seed in range(10)):
    for known in sun.filaments:
        read = Filament(Outline(known.mask, sun.counts.shape)).barbs
        counts.update(true=len(known.barbs), read=len(read), missed=len(lacking(known.barbs, read)))
right = counts["true"] - counts["missed"]
print(
    f"{counts['true']} generated barbs: recall {right / counts['true']:.3f}, "
    f"precision {right / counts['read']:.3f}"
)
