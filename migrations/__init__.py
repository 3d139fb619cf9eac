"""The database's history. `app.core.database` applies it whenever the database is opened."""
