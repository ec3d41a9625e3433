"""Comparisons of the physics with closed forms and outside references. The tests assert the same checks."""
