"""The Fleet page: every unit by trainset and car, with its trends, tests, events and trail."""

from tractiondiag_gui.pages.fleet.page import FleetPage

__all__ = ["FleetPage"]
