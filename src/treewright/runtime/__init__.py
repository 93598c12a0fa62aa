"""What every trained model runs on: the backends, the word network and the model folder."""
