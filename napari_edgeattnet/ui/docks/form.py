"""A card of magicgui fields with their labels in a column."""

from typing import Any

from magicgui.widgets import Widget
from qtpy.QtWidgets import QFormLayout, QFrame, QSizePolicy


class Form(QFrame):
    def __init__(self, *fields: Widget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.fields = {field.name: field for field in fields}
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(8, 8, 8, 8)
        self._rows.setVerticalSpacing(4)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for field in fields:
            field.native.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._rows.addRow(field.label, field.native)

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def values(self) -> dict[str, Any]:
        return {name: field.value for name, field in self.fields.items()}

    def show_field(self, name: str, is_shown: bool) -> None:
        native = self.fields[name].native
        for widget in (native, self._rows.labelForField(native)):
            widget.setVisible(is_shown)
