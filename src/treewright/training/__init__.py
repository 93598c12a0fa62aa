"""The one training loop, the data that it reads, and what its tasks share."""
