"""`ndkata token`: API tokens."""

import click

from app.accounts import tokens
from app.accounts.scopes import ALL
from app.core.database import open_database
from app.core.settings import Settings

ID = click.IntRange(1, 2**31 - 1)
days_option = click.option(
    "--days", type=click.IntRange(1, tokens.MAX_DAYS), help="Expire after this many days."
)


@click.group()
def token() -> None:
    """Create, list, rotate and revoke API tokens."""


@token.command()
@click.argument("name")
@click.option("--scope", "scopes", type=click.Choice(ALL), multiple=True, help="Repeatable.")
@click.option("--course", type=ID, help="The id of the only course that it reaches.")
@days_option
def create(name: str, scopes: tuple[str, ...], course: int | None, days: int | None) -> None:
    """Print a new API token: with no options, an administrator's. It cannot be shown again."""
    with open_database(Settings.load()) as database, database.write() as session:
        secret = tokens.create(session, name, scopes or None, course, tokens.after_days(days))
    click.echo(secret)


@token.command()
@click.argument("id", type=ID)
@days_option
def rotate(id: int, days: int | None) -> None:
    """Print a secret that replaces the token's old one. It keeps its learners."""
    with open_database(Settings.load()) as database, database.write() as session:
        secret = tokens.rotate(session, id, tokens.after_days(days))
    click.echo(secret)


@token.command("list")
def list_tokens() -> None:
    """Print the id, terms and name of each token that is not revoked."""
    with open_database(Settings.load()) as database, database.read() as session:
        for row in tokens.active(session):
            terms = [" ".join(row.scopes), f"created {row.created_at:%Y-%m-%d %H:%M} UTC"]
            if row.course_id:
                terms.append(f"course {row.course_id}")
            if row.expires_at:
                verb = "expired" if tokens.has_expired(row) else "expires"
                terms.append(f"{verb} {row.expires_at:%Y-%m-%d %H:%M} UTC")
            click.echo(f"{row.id}\t{', '.join(terms)}\t{row.name}")


@token.command()
@click.argument("id", type=ID)
def revoke(id: int) -> None:
    """Stop a token from working. `ndkata token list` shows its ID."""
    with open_database(Settings.load()) as database, database.write() as session:
        tokens.revoke(session, id)
    click.echo(f"Revoked token {id}.", err=True)
