"""Models that put trees to use: language models and a classifier."""
