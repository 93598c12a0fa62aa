"""Changing trees: Tsurgeon's scripts, removing phrases, and splitting into clauses."""
