"""The part of the grader that runs in the sandbox's checks process, beside an exercise's code.

It may import the standard library, NumPy and `sandbox.inside`. `prepare` studies an exercise once;
`grade` then judges each submission. Whatever comes from the solution process may be a forgery.
"""
