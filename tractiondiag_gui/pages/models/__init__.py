"""The Models page: train on the depot's records, see how often the result is wrong, and choose what to use."""

from tractiondiag_gui.pages.models.page import ModelsPage

__all__ = ["ModelsPage"]
