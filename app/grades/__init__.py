"""The grade that counts for each learner and task, and the feed of its changes."""
