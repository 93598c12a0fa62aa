"""What the language models share, and the LSTM that they are compared with."""
