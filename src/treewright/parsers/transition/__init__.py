"""The transition parser of Bauer and Manning, alone or as an ensemble."""
