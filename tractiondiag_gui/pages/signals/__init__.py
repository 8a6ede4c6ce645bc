"""The Signals page: files and channels on the left, plots in the middle, the verdict on the right."""

from tractiondiag_gui.pages.signals.page import SignalsPage

__all__ = ["SignalsPage"]
