"""Features: what the learners see of a tagged text."""
