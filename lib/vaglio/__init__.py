"""Text classification as a pipeline: records, tagging, lexicons, features, learning, evaluation."""

__version__ = "0.1.0"
