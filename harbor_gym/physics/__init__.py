"""The compiled kernel, one phenomenon a file. `step.py` reads as the list of them."""
