"""A course's own exercises: drafts, archives, the editor's fields, and publishing.

All that comes in is untrusted. It is kept as text, never written to disk, and run only by the
proof, in the sandbox.
"""
