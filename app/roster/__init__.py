"""Importing a class list, which is an untrusted file.

`sheet` makes rows of its bytes, `layout` finds what the columns mean, `entries` reads a person from
each row, and `enrolment` compares them with the course and stores the difference.
"""
