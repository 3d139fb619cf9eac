"""`ndkata token`: API tokens."""

import click

from app import tokens
from app.database import open_database
from app.settings import Settings


@click.group()
def token() -> None:
    """Create, list and revoke API tokens."""


@token.command()
@click.argument("name")
def create(name: str) -> None:
    """Print a new administrator's API token. It cannot be shown again."""
    with open_database(Settings.load()) as database, database.write() as session:
        secret = tokens.create(session, name)
    click.echo(secret)


@token.command("list")
def list_tokens() -> None:
    """Print the id, creation time and name of each active token."""
    with open_database(Settings.load()) as database, database.read() as session:
        for row in tokens.active(session):
            click.echo(f"{row.id}\t{row.created_at:%Y-%m-%d %H:%M} UTC\t{row.name}")


@token.command()
@click.argument("id", type=click.IntRange(1, 2**31 - 1))
def revoke(id: int) -> None:
    """Stop a token from working. `ndkata token list` shows its ID."""
    with open_database(Settings.load()) as database, database.write() as session:
        tokens.revoke(session, id)
    click.echo(f"Revoked token {id}.", err=True)
