"""Asking an LLM for labels: the paper's five algorithms, and one request for all labels."""
