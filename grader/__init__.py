"""Exercises, grading and reports.

Nothing at this level runs an exercise's or a learner's code. That happens in `grader.inside`,
which is sent into the sandbox; what comes back from there is validated before it is used.
"""
