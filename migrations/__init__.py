"""The database's history. `app.database` applies it whenever the database is opened."""
