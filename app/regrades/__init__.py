"""Grades one exercise's submissions in a course again, against its current version.

A regrade grades into rows of its own, which are the preview. Applying it grades nothing: it moves
those verdicts to the submissions, so staff get what they were shown.
"""
