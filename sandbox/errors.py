class SandboxUnavailable(Exception):
    """This host has no working sandbox. The message says how to get one."""


class SandboxFault(Exception):
    """A job got no result, through no fault of the solution."""


class SandboxDown(SandboxFault):
    """No slot starts for now, as while Docker restarts. The job never ran, and should wait."""
