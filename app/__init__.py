"""The service: command line, database, queue, REST API and pages.

It holds the database and the keys, so it trusts no request and never runs exercise or learner
code itself. The packages here hold the rules and know nothing of FastAPI; `app.web` and `app.cli`
are thin layers over them.
"""
