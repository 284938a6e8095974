"""The shipped model's proposals, spines, barbs, chirality and traces, on the eight test frames."""

import numpy as np
from real_data import MODEL, frame_of, records

import napari_edgeattnet as ea
from napari_edgeattnet.evaluation import Pair, scores, tally
from napari_edgeattnet.evaluation.anatomy import matches, missing_barbs
from napari_edgeattnet.evaluation.report import all_scores
from napari_edgeattnet.filaments import Filament, Outline, curves
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.model.inference import load_model
from napari_edgeattnet.synthetic import generate_sun

ZONES = ((0, 90), (0, 30), (30, 45), (45, 60), (60, 90))  # degrees from disk centre


def chirality(title: str, cases: list[tuple[Filament, Filament, float]]) -> None:
    print(f"Chirality from {title}:")
    for inner, outer in ZONES:
        zone = [(true, found) for true, found, angle in cases if inner <= angle < outer]
        signs = [np.sign(b.handedness) == a.chirality.sign for a, b in zone if a.chirality.sign]
        right = [a.chirality == b.chirality for a, b in zone]
        decided = np.mean([b.chirality.sign != 0 for _, b in zone])
        sure = np.mean([b.evidence.confidence for _, b in zone])
        print(
            f"  {inner}–{outer}°: sign {sum(signs)}/{len(signs)}, three classes "
            f"{sum(right)}/{len(right)} (mean confidence {sure:.0%}), decided {decided:.0%}"
        )


def generated_barbs() -> None:
    known, found, missed = 0, 0, 0
    for sun in (generate_sun(seed, filaments=25, farthest=0.85) for seed in range(100, 106)):
        for filament in sun.filaments:
            barbs = Filament(Outline(filament.mask, sun.counts.shape)).barbs
            known, found = known + len(filament.barbs), found + len(barbs)
            missed += len(missing_barbs(filament.barbs, barbs))
    right = known - missed
    print(f"Generated barbs ({known}): precision {right / found:.3f}, recall {right / known:.3f}")


def main() -> None:
    random, pairs, on_show, human, proposed, spines, traces = (
        np.random.default_rng(0),
        *([] for _ in range(6)),
    )
    for record in records(test=True):
        frame = frame_of(record)
        pairs.append(Pair(record, ea.propose(frame, MODEL)))
        shown = [*pairs[-1].predicted, *load_model(MODEL).predict(Stages(frame)).faint]
        on_show.append(tally([one.mask for one in pairs[-1].true], [one.mask for one in shown]))
        angles = {
            true: np.degrees(np.arcsin(frame.disk.radial(true.mask.points.mean(axis=0))))
            for true in record.labels.filaments
        }
        proposed += [(true, found, angles[true]) for true, found in matches(pairs[-1:])]
        for true in record.labels.filaments:
            found = ea.describe(frame, true.to_mask())
            human.append((true, found, angles[true]))
            spines.append(curves.distance_between(true.spine, found.spine))
            traces.append(
                ea.trace(frame, curves.shaken(true.spine, 3, random), MODEL).mask.iou(true.mask)
            )
    for title, value in all_scores(pairs).items():
        print(f"{title}: {value:.4g}")
    print(f"Found, with the faint candidates: {scores(on_show)['found']:.3f}")
    print(f"Automatic spine of a human outline: median {np.median(spines):.2f} px")
    print(f"One stroke with 3 px of jitter: median IoU {np.median(traces):.3f}")
    chirality("human outlines", human)
    chirality("proposals that match a label", proposed)
    generated_barbs()


if __name__ == "__main__":
    main()
