"""Importing a class list, which is an untrusted file.

`sheet` makes rows of its bytes, `layout` finds the header and what the columns mean, `entries`
reads a person from each row that passes `screening`, and `enrolment` compares them with the course
and stores the difference.
"""
