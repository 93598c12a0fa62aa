"""Parsers made from other parsers: ensembles, self-training, distilling and shrinking."""
