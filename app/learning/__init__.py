"""What a learner sees of their own work: history, progress and solutions."""
