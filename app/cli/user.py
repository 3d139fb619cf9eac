"""`ndkata user`: accounts."""

import sys

import click

from app.accounts import new_password, register
from app.core.database import open_database
from app.core.settings import Settings


@click.group()
def user() -> None:
    """Add accounts, and reset their passwords."""


@user.command()
@click.argument("username")
@click.option("--admin", is_flag=True, help="Make an administrator instead of a learner.")
@click.option("--teach", is_flag=True, help="Let the account start courses.")
def add(username: str, admin: bool, teach: bool) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    with open_database(Settings.load()) as database:
        account = register.draft(username, _read_password(), is_administrator=admin)
        account.may_teach = teach
        with database.write() as session:
            register.add(session, account)
    click.echo(f"Added {account.username}.", err=True)


@user.command()
@click.argument("username")
@click.option(
    "--url", default="http://127.0.0.1:8000", show_default=True, help="The site's address."
)
def reset(username: str, url: str) -> None:
    """Print a one-time link with which the account's holder chooses a new password."""
    with open_database(Settings.load()) as database:
        path = database.write_retrying(lambda session: new_password.issue_link(session, username))
    click.echo(url.rstrip("/") + path)
    hours = new_password.LINK_LIFETIME.total_seconds() / 3600
    click.echo(f"It works once, within {hours:g} hours.", err=True)


def _read_password() -> str:
    # Never an option: other users of the host can read a command's arguments.
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
