"""Registering a platform, by invitation and by hand, and our own keys."""

from datetime import timedelta

import pytest
from joserfc import jwt
from joserfc.jwk import KeySet
from pydantic import ValidationError

from app.core.settings import Settings
from app.lti_services import keys
from tests.app.lti.launching import FIXTURES, SOFTMAX, administrator, details_of, text_of
from tests.app.lti.platform import running
from tests.app.sites import serving

admin, canvas, either, moodle = FIXTURES


def invite(admin):
    return text_of(admin.post("/admin/lms/invitations"), "invitation")


@pytest.mark.parametrize("kind", ["moodle", "canvas"])
def test_one_pasted_address_connects_a_platform_once(admin, visitor, kind):
    invitation = invite(admin)
    with running(kind) as lms:
        assert "is connected" in visitor.get(lms.registration(invitation)).text
        course = lms.course()
        entered = lms.launch(visitor, course.enrol(), course.link(SOFTMAX))
        assert "Ada Lovelace" in visitor.get(entered.headers["Location"]).text
        assert visitor.get(lms.registration(invitation)).status_code == 403
        assert len(lms.asked("/openid-configuration")) == 1
        assert lms.refusals == []


@pytest.mark.both_databases
def test_a_failed_registration_says_why_and_leaves_the_invitation_good(admin, visitor):
    invitation = invite(admin)
    assert "Paste this address" in text_of(visitor.get(invitation), "reason")
    with running("moodle") as lms:
        lms.is_down = True
        assert "503" in text_of(visitor.get(lms.registration(invitation)), "reason")
        lms.is_down, lms.configuration = False, {"jwks_uri": 7}
        assert "by hand" in text_of(visitor.get(lms.registration(invitation)), "reason")
        lms.configuration = {}
        assert visitor.get(lms.registration(invitation)).status_code == 200


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "wrong",
    [
        {"client_id": " "},
        {"jwks_url": "file:///keys"},
        {"name": "a\0b"},
        {"origins": "https://*"},
        {"origins": "https://a.test;script-src"},
        {},  # It is registered already.
    ],
)
def test_the_form_refuses_a_bad_value_and_keeps_the_rest(moodle, admin, wrong):
    typed = details_of(moodle) | ({"client_id": "new"} | wrong if wrong else {})
    answer = admin.post("/admin/lms/new", data=typed)
    assert answer.status_code in (409, 422)
    assert 'role="alert"' in answer.text and moodle.token_url in answer.text


@pytest.fixture(scope="module")
def public_site(grader, tmp_path_factory, database_kind):
    settings = {"public_url": "https://kata.example.edu/", "allowed_internal": ""}
    with serving(tmp_path_factory.mktemp("data"), grader, **settings) as site:
        yield site


def test_the_public_url_is_handed_out_and_an_internal_platform_is_not_called(public_site):
    with administrator(public_site) as admin, running("moodle") as lms:
        assert "https://kata.example.edu/lti/login" in admin.get("/admin/lms/new").text
        path = invite(admin).removeprefix("https://kata.example.edu")
        address = lms.registration(public_site.url + path)
        assert "not an https://" in text_of(admin.get(address), "reason")
        secure = address.replace("http%3A", "https%3A")
        assert "NDKATA_ALLOWED_INTERNAL" in text_of(admin.get(secure), "reason")
        assert lms.requests == []
    with pytest.raises(ValidationError):
        Settings(public_url="kata.example.edu/path")


@pytest.mark.both_databases
def test_a_new_key_is_published_before_it_signs_and_the_old_one_retires_later(public_site, clock):
    started = clock()

    def after(days):
        clock.stop(started + timedelta(days=days))
        published = admin.get("/lti/jwks").json()
        with public_site.service.database.write() as session:
            token = jwt.decode(keys.sign(session, {}), KeySet.import_key_set(published))
        assert all(set(k) == {"kty", "n", "e", "kid", "alg", "use"} for k in published["keys"])
        return [key["kid"] for key in published["keys"]], token.header["kid"]

    with administrator(public_site) as admin:
        _, old = after(0)
        assert [admin.post("/admin/lms/keys").status_code for _ in range(2)] == [200, 409]
        (_, new), signer = after(0.9)
        assert signer == old
        assert after(1.1) == ([old, new], new)
        assert after(8.1) == ([new], new)
