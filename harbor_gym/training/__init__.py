"""Stable-Baselines3 training and its run folders."""
