"""What a learner sees of their own work: what counts, history, progress and solutions."""
