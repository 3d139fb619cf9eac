"""A learner's code, from a draft or a run to a stored verdict and the report that they read."""
