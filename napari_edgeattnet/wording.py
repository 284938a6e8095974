"""Small helpers for messages."""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def position(longitude: float, latitude: float, digits: int = 1) -> str:
    """A Stonyhurst place, as "12.0° S, 42.0° W"."""
    pole, side = "S" if latitude < 0 else "N", "E" if longitude < 0 else "W"
    return f"{abs(latitude):.{digits}f}° {pole}, {abs(longitude):.{digits}f}° {side}"
