import pytest
from sqlalchemy import Column, ForeignKey, Integer, Table, insert, select

from app.models.base import Base
from app.models.grades import Override
from tests.app.classes import Class
from tests.app.sites import GLOBAL_MAX, PASSWORD, Client, serving


@pytest.fixture
def site(tmp_path, grader):
    """Of its own, since these tests count its rows and its administrators."""
    with serving(tmp_path, grader) as site:
        yield site


@pytest.fixture
def later_table(site):
    """As a feature yet to be written might add."""
    table = Table(
        "remarks",
        Base.metadata,
        Column("id", Integer, primary_key=True),
        Column("submission_id", ForeignKey("submissions.id"), nullable=False),
        Column("reviewer_id", ForeignKey("people.id")),
    )
    table.create(site.service.database.engine)
    yield table
    Base.metadata.remove(table)


def everything(site):
    with site.service.database.read() as session:
        tables = Base.metadata.sorted_tables
        return repr([session.execute(select(table)).all() for table in tables])


@pytest.mark.both_databases
def test_export_and_erasure_reach_every_table_and_nobody_else(site, api, visitor, later_table):
    course, ids = Class.at(site), {}
    task = course.assign()
    for name in ("zeynep-x", "kerem-x"):
        body = {"learner": name, "email": f"{name}@example.edu"}
        member = api.post(f"{course.api}/members", json=body).json()
        link = api.post(f"{course.api}/members/{member['id']}/invitation").json()["link"]
        visitor.post(link, data={"username": name, "password": PASSWORD})
        visitor.cookies.clear()
        sent = api.submit(f"{GLOBAL_MAX}# {name}", name, headers={"Idempotency-Key": name})
        ids[name] = member["person_id"], sent.json()["id"]
    (person, submission), (other, others_submission) = ids.values()
    with site.service.database.write() as session:
        override = {"points": 1, "comment": "zeynep-x was ill", "made_by": "staff"}
        session.add(Override(task_id=task.id, person_id=person, **override))
        session.execute(insert(later_table).values(submission_id=submission))
        mention = {"submission_id": others_submission, "reviewer_id": person}
        session.execute(insert(later_table).values(mention))

    export = api.get(f"/api/v1/people/{person}/data")
    filled = {table for table, rows in export.json().items() if rows}
    assert filled >= {"accounts", "members", "named_mistakes", "overrides", "remarks", "sign_ins"}
    assert export.json()["submissions"][0]["code"].endswith("# zeynep-x")
    assert [word for word in ("kerem-x", "argon2", '"digest"') if word in export.text] == []
    referring = {
        table.name
        for table in Base.metadata.sorted_tables
        if any(key.column.table.name in export.json() for key in table.foreign_keys)
    }
    # Their rows outlive the person, so a new table is added here only on purpose.
    assert referring - set(export.json()) == {"lti_roster_syncs", "lti_visits"}

    before = api.get(f"/api/v1/people/{other}/data").json()
    assert api.delete(f"/api/v1/people/{person}").status_code == 204
    assert [trace for trace in ("zeynep-x", submission) if trace in everything(site)] == []
    before["remarks"][0]["reviewer_id"] = None
    assert api.get(f"/api/v1/people/{other}/data").json() == before
    assert api.get(f"/api/v1/people/{person}/data").status_code == 404


@pytest.mark.both_databases
def test_the_last_administrator_stays_one(api, visitor):
    first = api.post("/api/v1/people", json={"username": "root", "is_administrator": True}).json()
    visitor.post(first["link"], data={"password": PASSWORD})
    address = f"/api/v1/people/{first['id']}"
    assert api.delete(address).json()["code"] == "last-administrator"
    assert visitor.post(f"/admin/people/{first['id']}").status_code == 409
    visitor.post("/admin/people/new", data={"username": "second", "is_administrator": "on"})
    assert api.patch(address, json={"is_administrator": False}).status_code == 200
    assert visitor.get("/admin/people").status_code == 403


@pytest.mark.both_databases
def test_a_token_is_shown_once_and_works_until_it_is_revoked(site, api):
    made = api.post("/api/v1/tokens", json={"name": "moodle"}).json()
    with Client(site.url, made["token"]) as other:
        listing = other.get("/api/v1/tokens")
        assert [token["name"] for token in listing.json()["items"]] == ["test", "moodle"]
        assert made["token"] not in listing.text
        api.delete(f"/api/v1/tokens/{made['id']}")
        assert other.get("/api/v1/tokens").status_code == 401
