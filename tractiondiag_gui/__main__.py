"""`python -m tractiondiag_gui`."""

from tractiondiag_gui.app import main

if __name__ == "__main__":
    main()
