"""The list of disappearances, which takes the Sun page's place while they are on show."""

from napari_edgeattnet.review import Session
from napari_edgeattnet.ui.commands.disappearances import Disappearances
from napari_edgeattnet.ui.docks.panel import Panel
from napari_edgeattnet.ui.state import WindowState
from napari_edgeattnet.ui.widgets import Table, label, row, stack
from napari_edgeattnet.wording import position


class DisappearancesPanel(Panel):
    def __init__(self, state: WindowState) -> None:
        super().__init__(state)
        self._listed = state.part(Disappearances)
        self.table = Table({"Last seen": 78, "At": 0, "Long": 38, "Gone": 42})
        self.table.chosen.connect(lambda place: state.attempt(lambda: self._listed.show(place)))
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.addWidget(label("Has it vanished?", role="title"))
        self.column.addWidget(self.table, 1)
        stack(
            self.column,
            label("A filament may erupt, but also drain or be heated.", role="quiet"),
            row(self.command("vanished", "Yes", "primary"), self.command("still_there", "No")),
            self.command("whole_sun", "Back to the labels"),
        )

    def show_session(self, session: Session) -> None:
        found = self._listed.found

        def cells(place: int) -> list[str]:
            one = found[place]
            said = "?" if one.said is None else "yes" if one.said.has_vanished else "no"
            where = position(*one.fate.place, digits=0)
            return [f"{one.fate.time:%Y-%m-%d}", where, f"{one.length:.0f}°", said]

        self.table.fill(len(found), cells, self._listed.place)
