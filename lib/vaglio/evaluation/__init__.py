"""Evaluation: predictions against gold labels."""
