"""Parsers read off frozen language models, from a handful of example trees or none."""
