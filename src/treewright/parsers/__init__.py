"""A folder for each kind of parser, then the engine and `Parser`, which run any of them."""
