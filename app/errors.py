"""Errors that a person can act on, as opposed to bugs."""


class OperatorError(Exception):
    """Something on this host is in the way. The command line prints it without a traceback."""
