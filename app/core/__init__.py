"""What every feature stands on: settings, the database, errors, rights and plain helpers.

It knows no feature.
"""
