"""Against Open edX's own LTI code, at its own HTTP endpoints."""

import json
import subprocess
from pathlib import Path

import pytest
from sqlalchemy import select

from app.lti import registrations
from app.models.lti import LtiContext, LtiLink
from app.models.lti_services import LtiScore
from tests.app.lti.platform_http import forms_in
from tests.app.sites import GLOBAL_MAX, RIGHT, Client, eventually
from tests.support import need

FOLDER = Path(__file__).parent / "open_edx"


@pytest.fixture(params=["programmatic", "declarative"])
def edx(request, site, tmp_path):
    """In the first mode we make the grade column, and in the second Open edX does."""
    need((FOLDER / ".venv/installed").exists(), "run tests/app/lti/open_edx/install")
    command = [FOLDER / ".venv/bin/python", FOLDER / "server.py", site.url, request.param, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            details = registrations.Details(
                **json.loads(process.stdout.readline()), deployments="1"
            )
            with site.service.database.write() as session:
                registration = registrations.save(session, site.service.settings, details)
            with Client(details.issuer) as client:
                client.registration_id = registration.id
                yield client
        finally:
            process.terminate()


def launch(edx, browser, **who):
    page = browser.get(edx.base_url.join("/begin"), params=who, follow_redirects=True)
    return forms_in(page.raise_for_status())[0].send(browser)


def test_open_edx_takes_a_deep_link_launches_a_learner_and_receives_the_score(site, edx):
    with site.visitor() as teacher:
        who = {"user_id": "t-1", "user_role": "instructor", "message_type": "LtiDeepLinkingRequest"}
        picker = forms_in(launch(edx, teacher, **who).raise_for_status())[-1]
        picked = picker.send(teacher, exercise="softmax", points="20").raise_for_status()
        saved = forms_in(picked)[-1].send(teacher)
        assert "successfully saved in the LMS" in saved.text

    def delivered():
        query = select(LtiScore).filter_by(state="delivered").join(LtiLink).join(LtiContext)
        with site.service.database.read() as session:
            return session.scalar(query.filter_by(registration_id=edx.registration_id))

    with site.visitor() as learner:  # Open edX gives no name or e-mail address.
        editor = launch(edx, learner, user_id="s-1", user_role="student").headers["Location"]
        assert "def softmax" in learner.get(editor).text
        learner.post(editor, data={"code": GLOBAL_MAX})
        eventually(delivered)
        assert (partial := delivered().points) < 20
        assert edx.get("/scores").json() == [["s-1", partial, 20, "FullyGraded"]]

        learner.post(editor, data={"code": RIGHT})
        eventually(lambda: edx.get("/scores").json() == [["s-1", 20, 20, "FullyGraded"]])
