"""Decimal quantities held in binary floats: keeping them exact, and printing them."""

from decimal import Decimal


def tidy(value: float) -> float:
    """Remove the binary noise that arithmetic leaves on decimal inputs.

    0.3 / 3 evaluates below 0.1, which would put a ratio on the wrong side of a boundary. Twelve digits are
    far more than any instrument gives, so no real difference is rounded away.
    """
    return float(f"{value:.12g}")


def plain(value: float, digits: int = 12) -> str:
    """The number without exponent or trailing zeros, to at most `digits` significant digits."""
    text = f"{value:.{digits}g}"
    return f"{Decimal(text):f}" if "e" in text else text


def brief(value: float) -> str:
    """A computed figure for reading: three significant digits, but every whole digit."""
    return f"{value:.0f}" if abs(value) >= 100 else plain(value, 3)


def percent(share: float) -> str:
    return f"{share * 100:.0f}%"
