"""The pages on which instructors add exercises to a course."""
