"""Scoring policies on whole episodes."""
