"""Dynamic programs over spans, and trees as syntactic distances."""
