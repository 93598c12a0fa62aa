"""The Tree-LSTM text classifier."""
