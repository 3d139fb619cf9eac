"""HTTP: the REST API and the pages. Everything that arrives here is untrusted.

A handler that waits for a verdict is `async`, and does its database work in a thread before and
after the wait. The others are plain functions, which FastAPI runs in a thread.
"""
