"""Calls to an LMS's services: signing keys, access tokens, line items and scores.

It lies below `app.grades`, which queues a score whenever a grade changes.
Launches are in `app.lti`.
"""
