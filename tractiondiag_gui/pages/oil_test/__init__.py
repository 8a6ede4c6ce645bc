"""The Oil test page: a typed test or a laboratory's file on the left, the diagnosis on the right."""

from tractiondiag_gui.pages.oil_test.page import OilTestPage

__all__ = ["OilTestPage"]
