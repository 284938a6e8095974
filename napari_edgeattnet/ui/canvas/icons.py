"""The toolbar's icons, as strokes on a square of 24."""

from qtpy.QtCore import QByteArray, Qt
from qtpy.QtGui import QPainter, QPixmap
from qtpy.QtSvg import QSvgRenderer

_PATHS = {
    "select": "M6 3 L6 19 L10.5 15 L13.5 21.5 L16 20.3 L13 14 L19 13.5 Z",
    "shape": "M2 17 C6 12 8 14 11 12 L14 4 L15.5 11 C18 10 19 8 22 8 C21 14 17 15 13 16.5 "
    "C9 18 6 20 2 17 Z",
    "spine": "M5 17 C10 17 8 7 19 7 M2 15 H5 V19 H2 Z M19 5 H22 V9 H19 Z",
    "paint": "M20 3 L10 13 L12 15 L21.5 4.5 Z M10 13 C5 13 8 19 3 20 C9 22 12 19 12 15",
    "erase": "M13 4 L21 11 L13 20 H8 L3 15 Z M8 9.5 L16 16.5 M13 20 H21",
    "new": "M12 5 V19 M5 12 H19",
    "undo": "M8 4 L3 9 L8 14 M3 9 H15 C22 9 22 20 15 20 H9",
    "redo": "M16 4 L21 9 L16 14 M21 9 H9 C2 9 2 20 9 20 H15",
    "whole_sun": "M12 7 A5 5 0 1 0 12.01 7 Z M3 8 V3 H8 M16 3 H21 V8 M21 16 V21 H16 M8 21 H3 V16",
    "contrast": "M12 3 A9 9 0 1 0 12.01 3 Z M12 3 V21 M14.5 4 V20 M17 5 V19 M19 7 V17",
    "next_stage": "M12 3 L22 9 L12 15 L2 9 Z M2 14.5 L12 20.5 L22 14.5",
    "sun_only": "M14 3 H21 V10 M21 3 L14 10 M10 21 H3 V14 M3 21 L10 14",
}


def icon(name: str, side: int, density: float) -> QPixmap:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_PATHS[name]}" '
        'fill="none" stroke="#F0F1F2" stroke-width="1.7" stroke-linejoin="round" '
        'stroke-linecap="round"/></svg>'
    )
    picture = QPixmap(round(side * density), round(side * density))
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    picture.setDevicePixelRatio(density)
    return picture
