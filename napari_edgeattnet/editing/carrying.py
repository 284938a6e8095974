"""Finished labels, carried to a later frame as its proposals."""

import cv2
import numpy as np

from napari_edgeattnet.editing.analysis import Analysis
from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Decider, Filament, Labels, Mask, Outline, curves
from napari_edgeattnet.filaments.channel import darkness
from napari_edgeattnet.frames import Frame
from napari_edgeattnet.project.workflow import takes_proposals
from napari_edgeattnet.solar import Viewpoint
from napari_edgeattnet.solar.tracks import LONGEST_GAP

_DRIFT = 14  # GONG pixels that a filament may lie from where rotation alone would take it
_FAINTEST = 1.3  # mean darkness along a spine, in units of the quiet Sun's mottling


def carried(labels: Labels, earlier: Frame, analysis: Analysis) -> Labels:
    """What a person decided in `earlier`, turned with the Sun and traced anew in the image."""
    frame = analysis.output.stages.frame
    before, now = Viewpoint.required(earlier), Viewpoint.required(frame)
    if abs(now.time - before.time) > LONGEST_GAP:
        raise InputError(f"{earlier.name}: is over {LONGEST_GAP.days} days from this frame")
    filaments: list[Filament] = []
    for old in sorted(labels.filaments, key=lambda one: -one.mask.area):
        stroke = _settled(before.followed_to(now, curves.resampled(old.spine, 3)), analysis)
        if stroke is not None:
            mask = analysis.trace(stroke, Mask.union(one.mask for one in filaments))
            new = Filament(
                Outline(mask, frame.shape), chirality=old.chirality, model=analysis.model_name
            )
            filaments.append(new.updated(class_by=Decider.CARRIED, in_scope=old.in_scope))
    deleted = [_settled(before.followed_to(now, one.spine), analysis) for one in labels.rejected]
    bands = (Mask.of_stroke(line, 10 * frame.disk.scale) for line in deleted if line is not None)
    return Labels(tuple(filaments), rejected=tuple(Outline(band, frame.shape) for band in bands))


def _settled(line: np.ndarray, analysis: Analysis) -> np.ndarray | None:
    """The line, shifted onto the darkest channel nearby. None if it has set or faded."""
    stages = analysis.output.stages
    disk = stages.frame.disk
    line = line[~np.isnan(line[:, 0])]
    line = line[disk.radial(line) < 0.985]
    if len(line) < 4:
        return None
    band, reach = Mask.of_stroke(line, 3), round(_DRIFT * disk.scale) + 1
    dark = darkness(stages.contrast, band.box.grown(reach), 2 * disk.scale).clip(max=5)
    means = cv2.matchTemplate(dark, band.pixels.astype(np.float32), cv2.TM_CCORR) / band.area
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    best = np.argmax(means * np.exp(-0.3 * (x**2 + y**2) / reach**2))
    return line + np.array([x.flat[best], y.flat[best]]) if means.flat[best] >= _FAINTEST else None


def take_carried(editor: Editor, incoming: Labels) -> int:
    """They take the place of untouched proposals only. Gives how many there were room for."""
    labels = editor.labels
    if not takes_proposals(editor.state):
        raise InputError(f"This frame is {editor.state}, so nothing is carried into it.")
    kept = labels.renewed([])
    new = [one for one in incoming.filaments if not kept.covers(one)]
    fresh = [one for one in labels.filaments if one.is_untouched and not incoming.covers(one)]
    editor.commit("carry forward", kept.adding(*new, *fresh))
    return len(new)
