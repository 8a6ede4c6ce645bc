"""The frozen `tractiondiag-cli`."""

from tractiondiag_core.cli.app import main

main()
