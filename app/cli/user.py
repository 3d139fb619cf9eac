"""`ndkata user`: accounts."""

import sys

import click

from app.accounts import register
from app.database import open_database
from app.settings import Settings


@click.group()
def user() -> None:
    """Add accounts."""


@user.command()
@click.argument("username")
@click.option("--admin", is_flag=True, help="Make an administrator instead of a learner.")
def add(username: str, admin: bool) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    with open_database(Settings.load()) as database:
        account = register.draft(username, _read_password(), is_administrator=admin)
        with database.write() as session:
            register.add(session, account)
    click.echo(f"Added {account.username}.", err=True)


def _read_password() -> str:
    # Never an option: other users of the host can read a command's arguments.
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
