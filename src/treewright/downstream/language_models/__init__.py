"""Language models: the RNNG and URNNG, the compound and neural PCFGs, and an LSTM."""
