"""Plots that the user zooms, pans and reads values from."""
