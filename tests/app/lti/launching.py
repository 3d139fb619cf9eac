"""The test platform, registered with a site as an administrator would do it."""

import html
import json
import re
import secrets
from contextlib import contextmanager

import pytest

from app.accounts import register, sign_ins
from app.web.pages.page import SIGN_IN_COOKIE
from tests.app.lti.platform import running
from tests.app.sites import new_account

SOFTMAX = {"exercise": "softmax"}
FRAMED = {"Sec-Fetch-Dest": "iframe"}


def administrator(site):
    account = new_account(f"admin-{secrets.token_hex(4)}", is_administrator=True)
    with site.service.database.write() as session:
        register.add(session, account)
        secret = sign_ins.start(session, account.person_id)
    return site.visitor(cookies={SIGN_IN_COOKIE: secret}, follow_redirects=True)


def details_of(lms):
    return {
        "name": f"Campus {lms.client_id}",
        "issuer": lms.issuer,
        "client_id": lms.client_id,
        "auth_url": lms.authorisation_url,
        "jwks_url": lms.jwks_url,
        "token_url": lms.token_url,
        "deployments": lms.deployment_id,
    }


@contextmanager
def connected(site, admin, kind):
    """The platform, with the path of its registration's form as `form`."""
    with running(kind) as lms:
        lms.install(site.url)
        listed = admin.post("/admin/lms/new", data=details_of(lms)).text
        lms.form = re.search(rf'(/admin/lms/\d+)"><strong>Campus {lms.client_id}', listed)[1]
        yield lms


def text_of(answer, id):
    found = re.search(rf'id="{id}"[^>]*>(.*?)</', answer.text, re.DOTALL)
    return found and html.unescape(found[1])


def step_of(answer):
    return json.loads(re.search(r'id="step">(.*?)</script>', answer.text)[1])


def framers_of(answer):
    return answer.headers["Content-Security-Policy"].split("frame-ancestors ")[1].split()


@pytest.fixture(scope="module")
def admin(shared_site):
    with administrator(shared_site) as client:
        yield client


@pytest.fixture
def moodle(site, admin):
    with connected(site, admin, "moodle") as lms:
        yield lms


@pytest.fixture
def canvas(site, admin):
    with connected(site, admin, "canvas") as lms:
        yield lms


@pytest.fixture(params=["moodle", "canvas"])
def either(request):
    return request.getfixturevalue(request.param)


FIXTURES = admin, canvas, either, moodle
"""For a module to take in place of those platforms that no site knows yet."""
