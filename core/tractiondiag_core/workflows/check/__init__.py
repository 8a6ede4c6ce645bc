"""The part of “Check this installation” that needs no window."""
