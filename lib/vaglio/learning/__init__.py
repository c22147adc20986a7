"""Learning: the training that all learners share, the learners, and the model that results."""
