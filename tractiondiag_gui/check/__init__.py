"""“Check this installation”: the program tries itself out in a scratch workspace."""
