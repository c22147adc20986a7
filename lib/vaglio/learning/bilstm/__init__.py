"""The Bi-LSTM: wired once, trained on TensorFlow, and run in numpy."""
