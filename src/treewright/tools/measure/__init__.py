"""Measures of syntactic complexity."""
