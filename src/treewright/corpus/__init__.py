"""Parsing, searching, measuring and editing any amount of input. Start at `runner.py`."""
