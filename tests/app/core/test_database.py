import stat
from datetime import UTC, datetime, timedelta, timezone

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import make_url, select, text

from app.core.database import open_database
from app.core.errors import OperatorError
from app.core.settings import Settings
from app.models.base import Base
from app.models.people import Person
from app.operations.backups.tables import is_ours
from tests.app.sites import postgres_url


@pytest.fixture
def settings(tmp_path):
    return Settings(data_dir=tmp_path / "new % folder?")


@pytest.mark.parametrize("url", [lambda _: None, postgres_url], ids=["sqlite", "postgresql"])
def test_the_migrations_build_what_the_models_describe(tmp_path, url):
    settings = Settings(data_dir=tmp_path, database_url=url(tmp_path))
    options = {"include_name": lambda name, kind, _: kind != "table" or is_ours(name)}
    with open_database(settings) as database, database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, Base.metadata) == []


def test_commits_are_durable_and_references_are_checked(settings):
    with open_database(settings) as database, database.read() as session:
        names = ("journal_mode", "synchronous", "foreign_keys")
        assert [session.scalar(text(f"PRAGMA {name}")) for name in names] == ["wal", 2, 1]


def test_only_the_owner_can_read_the_data(settings):
    with open_database(settings) as database, database.write() as session:
        session.add(Person())
        session.flush()
        paths = [settings.data_dir, *settings.data_dir.iterdir()]
        assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o700, 0o600}


def test_a_time_comes_back_as_the_same_moment_in_utc(settings):
    in_istanbul = datetime(2026, 12, 31, 23, 59, tzinfo=timezone(timedelta(hours=3)))
    with open_database(settings) as database, database.write() as session:
        session.add(Person(created_at=in_istanbul))
        stored = session.scalar(select(Person.created_at))
    assert (stored, stored.tzinfo) == (in_istanbul, UTC)


def test_a_database_from_a_newer_release_is_left_alone(settings):
    with open_database(settings) as database, database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = 'future'"))
    with pytest.raises(OperatorError, match="newer ndkata"), open_database(settings):
        pass


@pytest.mark.parametrize(
    ("how", "said"), [("ENCODING 'SQL_ASCII'", "ENCODING 'UTF8'"), ("", "permission denied")]
)
def test_a_badly_made_postgresql_database_is_explained(tmp_path, how, said):
    url = make_url(postgres_url(tmp_path))
    name = f"{url.database}_bad"
    with psycopg.connect(str(url), autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN")
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE 'C' {how}")
    settings = Settings(database_url=str(url.set(username=name, database=name)))
    with (
        pytest.raises(OperatorError, match=said),
        open_database(settings, migrate=False) as database,
    ):
        database.migrate()
