"""A reviewer's commands."""

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import Place
from napari_edgeattnet.review.comparison import Comparison
from napari_edgeattnet.review.gallery import Item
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


def go_to(state: WindowState, number: int) -> str:
    return show(state, comparison(state).go_to(comparison(state).disagreements[number]))


def show(state: WindowState, place: Place) -> str:
    state.looked_at.emit(place.mask.box)
    return "Take a version with the key beside its name, or correct your own."


def pick(state: WindowState, number: int | None) -> str:
    return comparison(state).pick(number)


def approve(state: WindowState) -> str:
    return comparison(state).approve()


def send_back(state: WindowState) -> str | None:
    title = f"Send back to {comparison(state).addressee}"
    text = state.dialogs.text(title, "Your comment, pinned to the selected filament:")
    return None if text is None else comparison(state).send_back(text)


def open_item(state: WindowState, item: Item) -> None:
    """From the gallery: one's own labels open for editing, and other people's for comparing."""
    session = state.open_session

    def select() -> str:
        saved, editor = session.project.load(item.frame, item.annotator), state.open_editor
        filament = saved.record.labels.find(item.id) if saved else None
        editor.select(editor.labels.nearest_to(filament) if filament else None)
        state.looked_at.emit(filament.mask.box if filament else None)
        return "Gallery takes you back to where you were."

    state.summoned.emit("Canvas")
    state.attempt(lambda: session.go_to(item.frame))
    state.attempt(lambda: session.set_comparing(item.annotator != session.annotator))
    state.attempt(select)
