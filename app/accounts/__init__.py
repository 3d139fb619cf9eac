"""People who sign in with a password. No password, cookie or link is stored as it was given."""
