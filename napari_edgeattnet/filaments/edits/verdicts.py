"""A person's decisions about filaments and frames."""

from dataclasses import replace

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments.chirality import Chirality
from napari_edgeattnet.filaments.filament import Decider, Filament
from napari_edgeattnet.filaments.labels import Comment, Labels, State


def accept(filament: Filament) -> Filament:
    """Take the outline, spine and class as they stand."""
    if not filament.is_pending:
        return filament
    return filament.updated(
        outline_by=filament.outline_by.accepted,
        spine_by=filament.spine_by.accepted,
        class_by=filament.class_by.accepted,
    )


def set_class(filament: Filament, chirality: Chirality) -> Filament:
    """Choose the class, which also accepts the filament."""
    return accept(filament).updated(
        chirality=Chirality(chirality), class_by=Decider.CHOSEN, approved_by=None, overruled=None
    )


def approve(filament: Filament, reviewer: str, chirality: Chirality | None = None) -> Filament:
    """A reviewer's word on somebody's filament. A class that they overrule is remembered."""
    if chirality in (None, filament.chirality):
        return filament.updated(approved_by=reviewer)
    own = filament.annotated_class
    overruled = None if chirality == own else own
    return set_class(filament, chirality).updated(approved_by=reviewer, overruled=overruled)


def set_scope(filament: Filament, in_scope: bool) -> Filament:
    """A filament out of scope is real, but neither exported nor trained on as background."""
    return filament.updated(in_scope=in_scope)


def delete(labels: Labels, filament: Filament) -> Labels:
    """Take a filament out. A deleted proposal is remembered, so it is not proposed again."""
    rejected = (filament.proposal or filament.outline,) if filament.model else ()
    return replace(labels.replacing(filament), rejected=labels.rejected + rejected)


def mark_done(labels: Labels) -> Labels:
    """Accept all that is left, and release the frame for export and training."""
    return replace(
        labels,
        filaments=tuple(map(accept, labels.filaments)),
        state=State.DONE,
        comments=tuple(replace(comment, is_open=False) for comment in labels.comments),
    )


def set_aside(labels: Labels, state: State, comment: Comment) -> Labels:
    """Skip a frame or send it back, saying why."""
    if not comment.text.strip():
        raise InputError("That needs a reason, so nothing was changed.")
    return replace(labels, state=state, comments=(*labels.comments, comment))
