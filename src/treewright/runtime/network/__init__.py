"""From words to vectors: the parts that every kind of trained parser shares, written on Ops."""
