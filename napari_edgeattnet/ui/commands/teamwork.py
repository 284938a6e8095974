"""A reviewer's commands."""

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import Place
from napari_edgeattnet.review.comparison import Comparison
from napari_edgeattnet.ui.state import WindowState


def is_comparing(state: WindowState) -> bool:
    return bool(state.session and state.session.bookmark.comparing)


def toggle_comparing(state: WindowState) -> None:
    state.open_session.set_comparing(not is_comparing(state))


def comparison(state: WindowState) -> Comparison:
    if state.open_editor and state.open_session.comparison:
        return state.open_session.comparison
    raise InputError("Press <key:compare> first, to compare the annotators of this frame.")


def step(state: WindowState, by: int) -> str:
    return show(state, comparison(state).step(by))


def show(state: WindowState, place: Place) -> str:
    state.looked_at.emit(place.mask.box)
    keys = "<key:take_1>, <key:take_2>… take one version, <key:take_consensus> the consensus."
    return f"{str(place.disagreement).capitalize()}. {keys}"


def pick(state: WindowState, number: int | None) -> str:
    return comparison(state).pick(number)


def approve(state: WindowState) -> str:
    return comparison(state).approve()


def send_back(state: WindowState) -> str | None:
    title = f"Send back to {comparison(state).addressee}"
    text = state.dialogs.text(title, "Your comment, pinned to the selected filament:")
    return None if text is None else comparison(state).send_back(text)
