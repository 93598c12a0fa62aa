"""Scoring trees against gold trees."""
