"""Assignments: staff plan them (`editing`, `extensions`), and each learner has their `terms`."""
