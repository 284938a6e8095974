"""The command table on napari's app-model, which gives the menus and the command palette."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

import napari
from app_model.backends.qt import QModelMenu
from app_model.expressions import Name, get_context
from app_model.types import Action, MenuItem, SubmenuItem
from napari._app_model import get_app_model
from qtpy.compat import isalive
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QMenu, QWidget

from napari_edgeattnet.ui.commands.command import Command, Needs
from napari_edgeattnet.ui.commands.table import COMMANDS, MENUS, perform
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.state import WindowState

PREFIX = "EdgeAttNet"  # of our commands' ids, which the palette shows


class Menus:
    """One window's part in napari's registries. They hold ours while any window does."""

    _open: list[Menus] = []  # noqa: RUF012
    _registered = ExitStack()

    def __init__(self, viewer: napari.Viewer, state: WindowState) -> None:
        self._viewer, self._state = viewer, state
        self._context = get_context(viewer.window._qt_window)
        self._keymap = state.part(Keymap)
        self._open.append(self)
        if len(self._open) == 1:
            self._register()
        self.main = QMenu("Fi&laments", viewer.window.main_menu)
        self.fill_when_shown(self.main)
        viewer.window.main_menu.insertMenu(viewer.window.window_menu.menuAction(), self.main)
        viewer.window.main_menu.update()  # Qt does not, if one of its menus has just been used
        self._keymap.changed.connect(self._register)
        state.changed.connect(self._update_context)
        self._update_context()

    def _register(self) -> None:
        app, undo = get_app_model(), self._registered
        self._unregister()
        actions = {id_: self._action(command) for id_, command in COMMANDS.items()}
        undo.callback(app.register_actions(actions.values()))
        # All at once, since napari goes through its whole palette at each change.
        palette = (
            (app.menus.COMMAND_PALETTE_ID, MenuItem(command=one)) for one in actions.values()
        )
        undo.callback(app.menus.append_menu_items([*palette, *_menu_items(actions)]))

    def _action(self, command: Command) -> Action:
        return Action(
            id=f"{PREFIX}.{command.id}",
            title=command.title,
            callback=_in_current_window(command.id),
            tooltip=command.hint or None,
            status_tip=command.hint or None,
            enablement=Name(_has(command.needs)),
            toggled=Name(_is_on(command.id)) if command.is_on else None,
            keybindings=[{"primary": key} for key in self._keymap.keys[command.id]],
            palette=False,
        )

    def _update_context(self) -> None:
        for needs in Needs:
            if self._context.get(_has(needs)) != needs.is_met(self._state):
                self._context[_has(needs)] = needs.is_met(self._state)

    def fill_when_shown(self, menu: QMenu, name: str = "") -> None:
        """Make a menu one of the table's, or with no name the whole of them."""
        model: list[QModelMenu] = []
        menu.aboutToShow.connect(partial(self._fill, menu, name, model))

    def _fill(self, menu: QMenu, name: str, model: list[QModelMenu]) -> None:
        state = self._state
        if not model:
            model.append(QModelMenu(_menu_id(name), get_app_model(), parent=menu))
        for action in menu.actions():
            menu.removeAction(action)
        menu.addActions(model[0].actions())
        ticks = {_is_on(id_): one.is_on(state) for id_, one in COMMANDS.items() if one.is_on}
        model[0].update_from_context({**self._context, **ticks})
        _only_show_keys(menu)

    def close(self) -> None:
        self._open.remove(self)
        self.main.parentWidget().removeAction(self.main.menuAction())
        self.main.parentWidget().update()
        self.main.deleteLater()
        for needs in Needs:
            del self._context[_has(needs)]
        self._state.changed.disconnect(self._update_context)
        if not self._open:
            self._unregister()

    def _unregister(self) -> None:
        # A closed viewer's palette goes on listening, and would fail at the next change.
        changed = get_app_model().menus.menus_changed
        for method in [slot.dereference() for slot in changed._slots]:
            owner = getattr(method, "__self__", None)
            if isinstance(owner, QWidget) and not isalive(owner):
                changed.disconnect(method)
        self._registered.close()


def _in_current_window(id_: str) -> Callable[[], None]:
    def run() -> None:
        for menus in Menus._open:
            if menus._viewer is napari.current_viewer():
                menus._state.summoned.emit("Canvas")
                perform(menus._state, id_)

    return run


def _has(needs: Needs) -> str:
    return f"edgeattnet_has_{needs}"


def _is_on(id_: str) -> str:
    return f"edgeattnet_{id_}_is_on"


def _menu_id(name: str) -> str:
    return f"{PREFIX}/{name}".rstrip("/")


def _menu_items(actions: dict[str, Action]) -> Iterator[tuple[str, MenuItem | SubmenuItem]]:
    for place, (name, groups) in enumerate(MENUS.items()):
        if name:
            group = "0" if name in ("Open", "Export") else "1"
            yield PREFIX, SubmenuItem(submenu=_menu_id(name), title=name, group=group, order=place)
        for number, commands in enumerate(groups, 2):
            for order, one in enumerate(commands):
                item = MenuItem(command=actions[one.id], group=str(number), order=order)
                yield _menu_id(name), item


def _only_show_keys(menu: QWidget) -> None:
    """As shortcuts they would also act on other people's layers; `Keyboard` knows better."""
    for action in menu.actions():
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        if action.menu():
            _only_show_keys(action.menu())
