"""A filament: an immutable value whose anatomy is derived on first use."""

import copy
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, TypedDict, Unpack

import numpy as np

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.filaments.barb_shapes import barb_near
from napari_edgeattnet.filaments.barbs import Barb, BarbStatus, bearings, find_barbs
from napari_edgeattnet.filaments.chirality import Chirality
from napari_edgeattnet.filaments.clues import gather_clues
from napari_edgeattnet.filaments.evidence import Evidence, rule_for, weigh_evidence
from napari_edgeattnet.filaments.mask import Box, Mask
from napari_edgeattnet.filaments.outline import Outline
from napari_edgeattnet.filaments.remarks import Basis, FilamentType
from napari_edgeattnet.filaments.spine import find_spine
from napari_edgeattnet.frames import Frame


class Decider(StrEnum):
    """Who decided an outline, a spine or a class."""

    MODEL = "model"  # or any other automatic step
    ACCEPTED = "accepted"  # a person took what was suggested
    CHOSEN = "chosen"  # a person drew or chose it
    IMPORTED = "imported"
    REVIEWED = "reviewed"  # a reviewer gave a class where the annotator gave none
    CARRIED = "carried"  # from an earlier frame; accepting it does not make it a fresh opinion

    @property
    def accepted(self) -> Decider:
        return Decider.ACCEPTED if self is Decider.MODEL else self

    @property
    def has_vote(self) -> bool:
        """Whether a class decided in this way is the annotator's own opinion of this frame."""
        return self in (Decider.ACCEPTED, Decider.CHOSEN, Decider.IMPORTED)

    @property
    def is_suggested(self) -> bool:
        return self in (Decider.MODEL, Decider.ACCEPTED)


class Attributes(TypedDict, total=False):
    """The fields of a filament that have no bearing on its shape."""

    id: str
    chirality: Chirality
    confidence: float | None
    outline_by: Decider
    spine_by: Decider
    class_by: Decider
    in_scope: bool
    model: str | None
    track: str | None
    approved_by: str | None
    overruled: Chirality | None
    published: Mapping[str, Any]
    evidence: Evidence | None
    class_probability: float | None
    type: FilamentType | None
    note: str
    basis: Basis | None


def new_id() -> str:
    return str(uuid.uuid4())


@dataclass(frozen=True, eq=False, repr=False)
class Filament:
    outline: Outline
    id: str = field(default_factory=new_id)
    chirality: Chirality = Chirality.UNIDENTIFIABLE
    confidence: float | None = None  # the model's, that this is a filament
    outline_by: Decider = Decider.MODEL
    spine_by: Decider = Decider.MODEL
    class_by: Decider = Decider.MODEL
    given_spine: np.ndarray | None = None
    marked_barbs: tuple[Barb, ...] = ()  # those that a person added, removed or doubted
    in_scope: bool = True
    proposal: Outline | None = None  # the model's outline, once a person has changed it
    model: str | None = None
    track: str | None = None  # set by a person or a file; otherwise tracks are linked by position
    approved_by: str | None = None  # a reviewer, for as long as outline and class stay as they are
    overruled: Chirality | None = None  # the annotator's class, where the reviewer gave another
    published: Mapping[str, Any] = frozendict()  # imported fields that we keep
    is_mirrored: bool = False  # as its frame is; bearings are always the Sun's own
    evidence: Evidence | None = None  # see `described`
    class_probability: float | None = None  # of the class, when it was suggested
    type: FilamentType | None = None
    note: str = ""
    basis: Basis | None = None  # of its class

    @property
    def has_remarks(self) -> bool:
        return bool(self.type or self.note or self.basis)

    @property
    def mask(self) -> Mask:
        return self.outline.mask

    def to_mask(self) -> np.ndarray:
        """The filament as a boolean array of the frame's size.

        Returns
        -------
        (height, width) array of bool
        """
        return self.mask.within(Box.of_frame(self.outline.frame_shape))

    @property
    def spine(self) -> np.ndarray:
        return self.automatic_spine if self.given_spine is None else self.given_spine

    @cached_property
    def automatic_spine(self) -> np.ndarray:
        """What a person has called a barb is never taken for the body, however long it is."""
        kept = (mark for mark in self.marked_barbs if mark.status is not BarbStatus.REMOVED)
        barbs = Mask.union(mark.outer_zone for mark in kept)
        if not barbs:
            return self.outline.spine
        slivers = barbs.grown(6)
        body = Mask.union(piece for piece in (self.mask - barbs).pieces() if piece - slivers)
        return find_spine(body or self.mask)

    @cached_property
    def barbs(self) -> tuple[Barb, ...]:
        """The outline's barbs as corrected by a person, in order along the spine."""
        marks = self.marked_barbs
        found = find_barbs(self.mask, self.spine, self.outline.scale)
        barbs = [barb for barb in found if not any(mark.is_same_as(barb) for mark in marks)]
        barbs += [mark for mark in marks if mark.status is not BarbStatus.REMOVED]
        barbs.sort(key=lambda barb: np.linalg.norm(self.spine - barb.root, axis=1).argmin())
        borne = zip(barbs, bearings(barbs, self.spine), strict=True)
        return tuple(
            replace(barb, bearing=bearing.opposite if self.is_mirrored else bearing)
            for barb, bearing in borne
        )

    @property
    def hidden_barbs(self) -> list[Barb]:
        """Those that a person added, and that nobody could read from the polygon alone."""
        added = (mark for mark in self.marked_barbs if mark.status is BarbStatus.ADDED)
        scale = 1.5 * self.outline.scale
        return [one for one in added if not barb_near(self.outline.barbs, np.array(one.tip), scale)]

    @property
    def handedness(self) -> float:
        """The evidence for chirality, from -1 (left) to +1 (right)."""
        if self.evidence:
            return self.evidence.handedness
        as_seen = self._weighed(None).handedness
        return -as_seen if self.is_mirrored else as_seen

    @property
    def annotated_class(self) -> Chirality:
        return self.overruled or self.chirality

    @property
    def class_is_offered(self) -> bool:
        """Whether the class is one that blind mode hides."""
        return self.class_by is Decider.MODEL or (
            self.class_by is Decider.CARRIED and self.is_pending
        )

    @property
    def is_pending(self) -> bool:
        """Whether it still waits for a person's verdict."""
        return self.in_scope and Decider.MODEL in (self.outline_by, self.class_by)

    @property
    def is_untouched(self) -> bool:
        """Whether it is still just as the model proposed it."""
        deciders = {self.outline_by, self.spine_by, self.class_by}
        is_marked = self.marked_barbs or self.track or self.has_remarks or not self.in_scope
        return deciders == {Decider.MODEL} and not is_marked

    @property
    def class_is_contradicted(self) -> bool:
        suggestion = self.evidence.suggestion if self.evidence else self.chirality
        return suggestion.sign * self.chirality.sign < 0

    @cached_property
    def spine_is_contradicted(self) -> bool:
        """Whether a spine that was set leaves the outline, or stops far short of its end.

        It need not agree with the automatic one: a person may well choose another branch.
        """
        if self.spine_by.is_suggested:
            return False
        own, slack = curves.resampled(self.spine), 12 * self.outline.scale
        outside = own[~self.mask.contains(own)]
        if (curves.nearest(self.mask.rim, outside)[0] > slack).any():
            return True
        automatic = curves.length(self.automatic_spine)
        return len(own) < 0.7 * automatic - slack

    def described(self, frame: Frame) -> Filament:
        """With its evidence weighed. The class follows that unless somebody has decided it.

        Parameters
        ----------
        frame : Frame
            The one that the filament lies on.

        Returns
        -------
        Filament
        """
        if self.is_mirrored != frame.is_mirrored:
            return replace(self, is_mirrored=frame.is_mirrored, evidence=None).described(frame)
        if self.evidence is not None:
            return self
        evidence = self._weighed(frame)
        if self.class_by is not Decider.MODEL:
            return self.updated(evidence=evidence)
        odds = round(evidence.confidence, 3)
        return self.updated(
            evidence=evidence, chirality=evidence.suggestion, class_probability=odds
        )

    def _weighed(self, frame: Frame | None) -> Evidence:
        clues = gather_clues(self.mask, self.spine, self.barbs, frame)
        rule = rule_for(self.barbs, is_models=frame is not None and self.model is not None)
        return weigh_evidence(clues, self.barbs, rule, frame)

    def updated(self, **changes: Unpack[Attributes]) -> Filament:
        """A copy with changes that leave the shape alone, so its anatomy is not derived again."""
        twin = copy.copy(self)
        twin.__dict__.update(changes)
        return twin

    def reshaped(self, mask: Mask, **changes: Any) -> Filament:
        """With a person's new outline. Marked barbs stay, unless their pixels are gone."""
        mask = mask.clipped(Box.of_frame(self.outline.frame_shape))
        if not mask:
            raise InputError("That would leave nothing of the filament.")
        if mask == self.mask and not changes:
            return self
        marks = tuple(
            mark
            for mark in changes.pop("marked_barbs", self.marked_barbs)
            if mark.status is BarbStatus.REMOVED
            or mask.contains(curves.resampled(mark.line)).mean() > 0.3
        )
        derived = {
            "outline": Outline(mask, self.outline.frame_shape),
            "outline_by": Decider.CHOSEN,
            "given_spine": None if self.spine_by.is_suggested else self.given_spine,
            "proposal": self.proposal or (self.outline if self.model else None),
            "marked_barbs": marks,
            "approved_by": None,
            "evidence": None,
        }
        return replace(self, **(derived | changes))  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"<Filament {self.id[:8]}: {self.mask.area} px, {self.chirality.word}>"


def describe(frame: Frame, mask: np.ndarray) -> Filament:
    """The spine, barbs and suggested chirality of a boolean mask of the frame's size.

    Parameters
    ----------
    frame : Frame
        From `read_frame`.
    mask : (height, width) array of bool

    Returns
    -------
    Filament

    Raises
    ------
    InputError
        If the mask is empty, or of another size.

    Examples
    --------
    >>> describe(frame, filament.to_mask()).barbs
    """
    if np.shape(mask) != frame.shape:
        raise InputError(f"{frame.name}: the mask is {np.shape(mask)}, the frame {frame.shape}")
    pixels = Mask.of(mask)
    if not pixels:
        raise InputError(f"{frame.name}: the mask is empty")
    return Filament(Outline(pixels, frame.shape)).described(frame)
