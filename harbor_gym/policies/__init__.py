"""Scripted pilots and trained networks."""
