"""Shaping functions and the weighted sum of named terms."""
