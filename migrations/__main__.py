"""`python -m migrations "Add courses"` drafts a revision from what changed in app/models.py."""

import click
from alembic import command

from app.core.database import Database, alembic_config


@click.command()
@click.argument("message")
def draft(message: str) -> None:
    database = Database("sqlite://")
    with database.engine.begin() as connection:
        config = alembic_config(connection)
        config.set_main_option("file_template", "%%(year)d_%%(month).2d_%%(day).2d_%%(slug)s")
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True)


draft()
