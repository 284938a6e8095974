"""A person's decisions about filaments."""

from dataclasses import replace
from enum import StrEnum

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments.chirality import Chirality
from napari_edgeattnet.filaments.filament import Decider, Filament
from napari_edgeattnet.filaments.labels import Labels
from napari_edgeattnet.filaments.remarks import LONGEST_NOTE, Basis, FilamentType


def accept(filament: Filament) -> Filament:
    """Take the outline, spine and class as they stand.

    Parameters
    ----------
    filament : Filament

    Returns
    -------
    Filament
    """
    if not filament.is_pending:
        return filament
    return filament.updated(
        outline_by=filament.outline_by.accepted,
        spine_by=filament.spine_by.accepted,
        class_by=filament.class_by.accepted,
    )


def set_class(filament: Filament, chirality: Chirality) -> Filament:
    """Choose the class, which also accepts the filament.

    Parameters
    ----------
    filament : Filament
    chirality : Chirality

    Returns
    -------
    Filament
    """
    return accept(filament).updated(
        chirality=Chirality(chirality), class_by=Decider.CHOSEN, approved_by=None, overruled=None
    )


def approve(filament: Filament, reviewer: str, chirality: Chirality | None = None) -> Filament:
    """A reviewer's word on a filament's class. An annotator's class that they overrule is kept."""
    chirality = chirality or filament.chirality
    if not filament.class_by.has_vote:
        return filament.updated(
            chirality=chirality, class_by=Decider.REVIEWED, approved_by=reviewer
        )
    if chirality == filament.chirality:
        return filament.updated(approved_by=reviewer)
    own = filament.annotated_class
    overruled = None if chirality == own else own
    return set_class(filament, chirality).updated(approved_by=reviewer, overruled=overruled)


def set_scope(filament: Filament, in_scope: bool) -> Filament:
    """A filament out of scope is real, but neither exported nor trained on as background.

    Parameters
    ----------
    filament : Filament
    in_scope : bool

    Returns
    -------
    Filament
    """
    return filament.updated(in_scope=in_scope)


def set_type(filament: Filament, kind: FilamentType | str | None) -> Filament:
    """Say where in the Sun's field a filament lies.

    Parameters
    ----------
    filament : Filament
    kind : str or None
        "active region", "intermediate", "quiescent" or "polar crown". None takes it back.

    Returns
    -------
    Filament
    """
    return filament.updated(type=_one_of(FilamentType, kind))


def set_basis(filament: Filament, basis: Basis | str | None) -> Filament:
    """Say what a filament's class was read from.

    Parameters
    ----------
    filament : Filament
    basis : str or None
        "barbs", "threads", "fibrils", "arcade", "footpoints", "other frames" or "other".
        None takes it back.

    Returns
    -------
    Filament
    """
    return filament.updated(basis=_one_of(Basis, basis))


def set_note(filament: Filament, note: str) -> Filament:
    """Keep a person's own words with a filament.

    Parameters
    ----------
    filament : Filament
    note : str
        Up to 2,000 characters. An empty one takes it back.

    Returns
    -------
    Filament
    """
    if len(note) > LONGEST_NOTE:
        raise InputError(f"A note can have {LONGEST_NOTE} characters, and this has {len(note)}.")
    return filament.updated(note=note.strip())


def _one_of[Word: StrEnum](words: type[Word], word: str | None) -> Word | None:
    if word and word not in words:
        raise InputError(f"{word!r} is none of {', '.join(words)}.")
    return words(word) if word else None


def delete(labels: Labels, filament: Filament) -> Labels:
    """Take a filament out. A deleted proposal is remembered, so it is not proposed again."""
    rejected = (filament.proposal or filament.outline,) if filament.model else ()
    return replace(labels.replacing(filament), rejected=labels.rejected + rejected)


def accept_outlines(labels: Labels) -> Labels:
    """Take all outlines and spines as they are. A class nobody looked at stays the model's."""
    filaments = (
        one.updated(outline_by=one.outline_by.accepted, spine_by=one.spine_by.accepted)
        if one.is_pending
        else one
        for one in labels.filaments
    )
    return replace(labels, filaments=tuple(filaments))
