import re
import socket
import sqlite3

import pytest
from click.testing import CliRunner

from app.cli import main
from app.core.settings import PREFIX, Settings
from tests.app.sites import (
    PASSWORD,
    ROOT,
    Client,
    printed_address,
    run,
    serving,
    serving_process,
    start,
)

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def ndkata(tmp_path):
    def invoke(*arguments, input=None, **settings):
        environment = {"NDKATA_DATA_DIR": str(tmp_path), **settings}
        return CliRunner().invoke(main, arguments, input, environment, catch_exceptions=False)

    return invoke


def one_line_error(result):
    assert (result.exit_code, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    return line


@pytest.mark.usefixtures("grader")
def test_serve_shares_a_new_folder_with_token_create_but_not_with_another_server(tmp_path):
    data, log = tmp_path / "data", tmp_path / "log"
    creators = [start(data, "token", "create", "lms") for _ in range(2)]
    with serving_process(data, log) as server:
        link = printed_address(server)
        for creator in creators:
            output, errors = creator.communicate()
            assert re.fullmatch(r"ndk_\S+\n", output), errors
            with Client(server.url, output.strip()) as api:
                assert api.submit().json()["report"]["passed"]
                assert api.get(link).status_code == 200
        (tmp_path / "alias").symlink_to(data)
        second = run(tmp_path / "alias", "serve", "--port", "0")
        assert (second.returncode, "already serving" in second.stderr) == (2, True)
        server.terminate()
        assert server.wait() == 0
    assert "GET /setup " in log.read_text()
    assert "Traceback" not in log.read_text()
    for secret in (link.partition("=")[2], output.strip()):
        assert not any(secret.encode() in path.read_bytes() for path in (log, *data.iterdir()))


def test_a_revoked_token_stops_working_at_once(tmp_path, ndkata, grader):
    token = ndkata("token", "create", "Moodle (güz)").stdout.strip()
    id, _, name = ndkata("token", "list").stdout.strip().split("\t")
    assert name == "Moodle (güz)"
    with serving(tmp_path, grader) as site, Client(site.url, token) as api:
        assert api.get("/api/v1/exercises").status_code == 200
        assert ndkata("token", "revoke", id).exit_code == 0
        assert api.get("/api/v1/exercises").status_code == 401
    assert ndkata("token", "list").stdout == ""
    assert "No active token" in one_line_error(ndkata("token", "revoke", id))


def test_an_added_user_can_sign_in_however_they_capitalise(tmp_path, ndkata, grader):
    assert ndkata("user", "add", "Işıl.İnce", input=f"{PASSWORD}\n").exit_code == 0
    assert "taken" in one_line_error(ndkata("user", "add", "IŞIL.İNCE", input=PASSWORD))
    with serving(tmp_path, grader) as site, site.visitor(follow_redirects=True) as visitor:
        page = visitor.post("/sign-in", data={"username": "ışıl.ince ", "password": PASSWORD})
    assert "Işıl.İnce" in page.text


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (("token", "list"), {"NDKATA_SANDBOX": "none"}, "NDKATA_SANDBOX"),
        (("token", "list"), {"NDKATA_SLOTS": "0"}, "NDKATA_SLOTS"),
        (("token", "list"), {"NDKATA_DATABASE_URL": "nonsense"}, "NDKATA_DATABASE_URL"),
        (("token", "list"), {"NDKATA_DATA_DIR": f"{__file__}/data"}, "Cannot write"),
        (("token", "list"), {"NDKATA_DATABASE_URL": "postgres://u:hunter2"}, "not a URL"),
        (
            ("token", "list"),
            {"NDKATA_DATABASE_URL": "sqlite://", "NDKATA_DATABASE_PASSWORD_FILE": f"{__file__}/x"},
            "cannot read",
        ),
        (("token", "create", " "), {}, "name"),
        (("user", "add", "two words"), {}, "username"),
        (("user", "add", "ada"), {}, "password"),
    ],
)
def test_bad_input_is_explained_in_one_line(ndkata, arguments, settings, cause):
    assert cause in one_line_error(ndkata(*arguments, **settings))


def test_a_damaged_database_is_explained_in_one_line(ndkata, tmp_path):
    (tmp_path / "ndkata.sqlite3").write_text("not a database" * 100)
    assert "Cannot open the database" in one_line_error(ndkata("token", "list"))


def test_an_old_sqlite_is_refused_with_the_remedy_but_can_be_backed_up(ndkata, monkeypatch):
    assert ndkata("token", "create", "lms").exit_code == 0
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    assert "3.35 or newer. Install" in one_line_error(ndkata("token", "list"))
    assert ndkata("backup", "-").exit_code == 0


def test_a_port_in_use_is_explained_in_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(tmp_path, "serve", "--port", str(taken.getsockname()[1]))
    [line] = result.stderr.splitlines()
    assert (result.returncode, "already in use" in line) == (2, True)


def test_on_sqlite_serve_cannot_leave_the_grading_to_others(tmp_path):
    result = run(tmp_path, "serve", "--port", "0", "--no-worker")
    assert (result.returncode, "PostgreSQL" in result.stderr) == (2, True)


def test_serve_refuses_to_start_without_a_sandbox(tmp_path):
    no_engine = {"NDKATA_SANDBOX": "docker", "DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    result = run(tmp_path, "serve", "--port", "0", settings=no_engine)
    assert (result.returncode, result.stdout) == (2, "")
    assert "Docker" in result.stderr
    assert "Traceback" not in result.stderr


def test_every_setting_is_documented():
    manual = (ROOT / "docs/operating.md").read_text("utf-8")
    documented = set(re.findall(rf"^\| `{PREFIX}(\w+)`", manual, re.MULTILINE))
    assert documented == {name.upper() for name in Settings.model_fields}
