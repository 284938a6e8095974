"""What floats on the canvas: the tools, the contrast sliders, and notices.

They lie on the Sun's black sky, so they are dark in either theme.
"""

from functools import cached_property, partial

from qtpy.QtCore import QPoint, QRect, Qt, QTimer
from qtpy.QtGui import QColor, QPainter, QPixmap
from qtpy.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QFormLayout,
    QFrame,
    QLabel,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from napari_edgeattnet.ui import palette
from napari_edgeattnet.ui.canvas.icons import icon
from napari_edgeattnet.ui.commands.table import COMMANDS, perform
from napari_edgeattnet.ui.keymap import Keymap
from napari_edgeattnet.ui.state import Tool, WindowState
from napari_edgeattnet.ui.widgets import WARNING_STYLE, CommandButton, label, tooltip

_GROUND = "#23242B"
_READING_TIME = 8000  # ms
_GROUPS = (
    [tool.value for tool in Tool],
    ["undo", "redo"],
    ["whole_sun", "contrast", "next_stage", "sun_only"],
)


class _Floating(QFrame):
    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.setObjectName("floating")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setStyleSheet(
            f"#floating {{ background: {_GROUND}; border-radius: 6px; }}"
            "QLabel, QCheckBox, QSlider { background: transparent; color: #F0F1F2; }"
        )


class _ToolButton(QAbstractButton):
    """An icon, with its key in the corner."""

    def __init__(self, id_: str, keymap: Keymap) -> None:
        super().__init__()
        self._id, self._keymap = id_, keymap
        self.is_on = False
        self.setFixedSize(40, 36)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAccessibleName(COMMANDS[id_].title)

    @cached_property
    def _icon(self) -> QPixmap:
        return icon(self._id, 20, max(2, self.devicePixelRatioF()))

    def enterEvent(self, _event: object) -> None:  # noqa: N802
        self.setToolTip(tooltip(self._keymap, self._id))

    def paintEvent(self, _event: object) -> None:  # noqa: N802
        key = self._keymap.shown(self._id)
        key = key if len(key) <= 3 else ""
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self.is_on or self.underMouse():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(palette.ACCENT if self.is_on else "#424A54"))
                painter.drawRoundedRect(self.rect(), 4, 4)
            painter.drawPixmap(QPoint(8, 4 if key else 8), self._icon)
            font = painter.font()
            font.setPixelSize(9)
            painter.setFont(font)
            painter.setPen(QColor("white" if self.is_on else "#B4B8C0"))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(QRect(0, 0, 37, 35), int(corner), key)


class Toolbar(_Floating):
    def __init__(self, canvas: QWidget, state: WindowState) -> None:
        super().__init__(canvas)
        self._state = state
        self.buttons: dict[str, _ToolButton] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(3, 3, 3, 3)
        column.setSpacing(1)
        for group in _GROUPS:
            column.addSpacing(8 if self.buttons else 0)
            for id_ in group:
                made = self.buttons[id_] = _ToolButton(id_, state.part(Keymap))
                made.clicked.connect(partial(self._press, id_))
                column.addWidget(made)
        self.adjustSize()
        self.move(8, 8)

    def _press(self, id_: str, _is_checked: bool = False) -> None:
        self._state.summoned.emit("Canvas")
        perform(self._state, id_)

    def refresh(self) -> None:
        for id_, widget in self.buttons.items():
            is_on = COMMANDS[id_].is_on
            widget.is_on = bool(is_on and is_on(self._state))
        self.update()


class ContrastPanel(_Floating):
    def __init__(self, canvas: QWidget, state: WindowState) -> None:
        super().__init__(canvas)
        self._state, form = state, QFormLayout(self)
        self.sliders: dict[str, QSlider] = {}
        for field in ("brightness", "contrast"):
            slider = self.sliders[field] = QSlider(Qt.Orientation.Horizontal)
            slider.setRange(-100, 100)
            slider.setMinimumWidth(150)
            slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            slider.valueChanged.connect(partial(setattr, state.view, field))
            form.addRow(QLabel(field.capitalize()), slider)
        self.is_local = QCheckBox("Follow the selected filament")
        self.is_local.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.is_local.clicked.connect(lambda: perform(state, "local_contrast"))
        form.addRow(self.is_local)
        self.reset = CommandButton(state, "reset_contrast", "Reset")
        form.addRow(self.reset)
        self.hide()

    def refresh(self) -> None:
        for field, slider in self.sliders.items():
            slider.setValue(getattr(self._state.view, field))
        self.is_local.setChecked(self._state.view.has_local_contrast)
        self.reset.refresh()


class Notice(QFrame):
    """A line of text in the middle of the canvas's top or bottom edge."""

    def __init__(self, canvas: QWidget, is_at_top: bool) -> None:
        super().__init__(canvas)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("background: transparent;")
        self._is_at_top, self.label = is_at_top, label()
        self.label.setParent(self)
        self._shown = "", False
        self._fading = QTimer(self, singleShot=True, interval=_READING_TIME)
        self._fading.timeout.connect(partial(self.tell, ""))
        self.hide()

    def tell_briefly(self, text: str, is_warning: bool) -> None:
        self.tell(text, is_warning)
        self._fading.start()

    def tell(self, text: str, is_warning: bool = False) -> None:
        if (text, is_warning) != self._shown:
            self._shown = text, is_warning
            plain = f"color: white; background: {_GROUND}; border-radius: 4px;"
            self.label.setStyleSheet(f"{WARNING_STYLE if is_warning else plain} padding: 5px 8px;")
            self.label.setText(text)
            self.setVisible(bool(text))
            self.place()

    def place(self) -> None:
        canvas = self.parentWidget()
        wanted = self.label.fontMetrics().size(0, self.label.text()).width() + 30
        width = max(min(wanted, canvas.width() - 130), 100)
        height = self.label.heightForWidth(width)
        self.label.resize(width, height)
        top = 8 if self._is_at_top else canvas.height() - height - 8
        self.setGeometry((canvas.width() - width) // 2, top, width, height)
