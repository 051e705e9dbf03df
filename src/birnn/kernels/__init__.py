"""The recurrences, compiled by Numba. Nothing here imports torch.

Only `build` and what it imports need Numba, so a process with a warm cache never loads it.
"""
