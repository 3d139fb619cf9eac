"""A course's assignments: the overview, the form, and one assignment with its extensions."""
