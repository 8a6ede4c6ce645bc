"""The frozen `tractiondiag`."""

from tractiondiag_gui.app import main

main()
