"""Harbours drawn from a seed."""
