"""Backups that either database can write and either can restore.

A backup is gzipped JSON, a value on each line: a header with the schema's revision; for each table
an object that names its columns, then its rows as arrays; and a last object that counts the rows.
The queue is left out, as unfinished work is found again from the rows.
"""
