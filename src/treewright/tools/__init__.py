"""What is done with trees, a folder each: search, edit, measure, draw and score."""
