"""A pretrained encoder, fine-tuned and run with PyTorch. Needs the `[encoder]` extra."""
