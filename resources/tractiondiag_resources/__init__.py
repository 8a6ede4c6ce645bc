"""Data that ships with the program: limit sets, the gas model, translations and the icon."""

from pathlib import Path

FOLDER = Path(__file__).parent
BUNDLED_FONT = FOLDER / "fonts" / "wqy-microhei.ttc"  # only the standalone program has it
