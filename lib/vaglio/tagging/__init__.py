"""Tagging: from a text to sentences and tokens, each with its lemma and parts of speech."""
