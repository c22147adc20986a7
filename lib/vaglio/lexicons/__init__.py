"""Lexicons: word vectors, word polarity and social-media frequencies, and how each is built."""
