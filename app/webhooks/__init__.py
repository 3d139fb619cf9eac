"""Tells other systems of graded submissions and changed grades.

`events` writes a row for each endpoint in the event's own transaction, `delivery` sends the rows
as signed `messages`, and administrators manage `endpoints` and read their `log`. A receiver is not
trusted: only its answer's status is read.
"""
