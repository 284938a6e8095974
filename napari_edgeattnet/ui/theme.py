"""The docks' style sheet, from the colours of napari's theme."""

from napari.utils.theme import get_theme

from napari_edgeattnet.ui import palette


def style_sheet(theme_id: str) -> str:
    theme = get_theme(theme_id)
    text, card, raised = theme.text.as_hex(), theme.foreground.as_hex(), theme.primary.as_hex()
    quiet = "#A9AFB8" if theme.type == "dark" else "#55585E"
    accent = f"background: {palette.ACCENT}; color: white;"
    return f"""
    QLabel {{ background: transparent; }}
    QLabel[role="title"] {{ font-weight: bold; }}
    QLabel[role="quiet"] {{ color: {quiet}; }}
    QFrame[role="card"] {{ background: {card}; border-radius: 6px; }}
    QFrame[role="card"] .QWidget, QFrame[role="card"] QCheckBox {{ background: transparent; }}
    QFrame[role="card"] QLineEdit {{ background: {theme.background.as_hex()}; padding: 5px; }}
    QPushButton {{ background: {raised}; border-radius: 4px; padding: 5px 6px; }}
    QPushButton:hover {{ background: {theme.secondary.as_hex()}; }}
    QPushButton:disabled {{ background: {card}; color: {quiet}; }}
    QPushButton:checked {{ {accent} }}
    QPushButton[role="primary"] {{ {accent} font-weight: bold; padding: 9px 6px; }}
    QPushButton[role="primary"]:hover {{ background: #0A86CC; }}
    QPushButton[role="primary"]:disabled {{ background: {card}; color: {quiet}; }}
    QPushButton[role="flat"] {{ background: transparent; border: none; }}
    QFrame[role="card"] QPushButton:disabled {{ border: 1px solid {raised}; }}
    QFrame[role="card"] QPushButton:enabled {{ border: 1px solid transparent; }}
    QPushButton[role="flat"]:hover {{ background: {raised}; }}
    QTabWidget::pane {{ border: none; margin: 0; }}
    QTabBar {{ background: transparent; qproperty-drawBase: 0; }}
    QTabBar::tab:top {{
        background: transparent; color: {quiet}; padding: 5px 8px; margin: 0;
        border: none; border-radius: 0; border-bottom: 2px solid {card};
    }}
    QTabBar::tab:top:selected {{
        background: transparent; color: {text}; border-bottom: 2px solid {palette.ACCENT};
    }}
    QTableView {{ border: none; background: {card}; border-radius: 6px; }}
    QScrollArea {{ border: none; }}
    QProgressBar {{ border: none; background: {card}; max-height: 6px; min-height: 6px; }}
    QProgressBar::chunk {{ background: {palette.ACCENT}; }}
    """
