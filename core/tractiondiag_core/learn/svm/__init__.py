"""Support vector machines for classes of very unequal size.

Nothing is imported here, so that `arrays` and `metrics` need numpy alone.
"""
