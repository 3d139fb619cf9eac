"""No id is used twice: not after a deletion, a restore or the upgrade that brought this in."""

import pytest
from alembic import command
from sqlalchemy import delete, text

from app.core.database import alembic_config
from app.models.base import Base
from app.models.people import Person
from tests.app.callers import enrol
from tests.app.classes import Class
from tests.app.operations.test_backups import KINDS, Installation

BEFORE_COUNTERS = "b0de1c0845f3"


def new_person(installation, erased=False):
    with installation.open() as database, database.write() as session:
        session.add(person := Person())
        session.flush()
        if erased:
            session.execute(delete(Person).filter_by(id=person.id))
        return person.id


def test_an_erased_person_s_page_does_not_lead_to_the_next_one(site, api):
    course = Class.at(site)
    erased = enrol(api, course, "ada")["person_id"]
    api.delete(f"/api/v1/people/{erased}").raise_for_status()
    assert enrol(api, course, "bora")["person_id"] > erased
    assert api.get(f"/api/v1/people/{erased}/data").status_code == 404


def test_every_numbered_table_counts_on_sqlite(tmp_path):
    """A migration that copies a table must pass `table_kwargs={"sqlite_autoincrement": True}`."""
    counting = text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
    numbered = {t.name for t in Base.metadata.sorted_tables if t.autoincrement_column is not None}
    with Installation(tmp_path, "sqlite").open() as database, database.read() as session:
        assert set(session.scalars(counting)) == numbered


@pytest.mark.parametrize(("source", "target"), [KINDS, KINDS[::-1]])
def test_a_backup_holds_how_far_the_ids_had_got(tmp_path, source, target):
    old, new = Installation(tmp_path / "old", source), Installation(tmp_path / "new", target)
    new_person(old)
    erased = new_person(old, erased=True)
    assert old.ndkata("backup", tmp_path / "backup").exit_code == 0
    assert new.ndkata("restore", tmp_path / "backup").exit_code == 0
    assert new_person(new) == erased + 1


@pytest.mark.parametrize("kind", KINDS)
def test_the_upgrade_passes_over_ids_that_the_feed_remembers(tmp_path, kind):
    installation = Installation(tmp_path, kind)
    change = "(course_id, task_id, person_id, created_at) VALUES (1, 1, 7, '2026-01-01')"
    with installation.open(migrate=False) as database, database.migration() as connection:
        command.upgrade(alembic_config(connection), BEFORE_COUNTERS)
        connection.execute(text(f"INSERT INTO grade_changes {change}"))
    assert new_person(installation) == 8
