"""`distill --shrink`: pruning an encoder, and training a small parser on its teacher's vectors."""
