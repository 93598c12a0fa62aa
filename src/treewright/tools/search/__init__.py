"""Finding things in trees: Tregex patterns, named patterns and heads."""
