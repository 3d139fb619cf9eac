"""A home-made LMS's steps, through the API alone."""

from tests.app.sites import Client

V1 = "/api/v1"


def post(api, path, key=None, **body):
    return api.post(V1 + path, json=body, headers={"Idempotency-Key": key} if key else None)


def made(api, path, **body):
    return post(api, path, **body).raise_for_status().json()


def items(api, path, **params):
    """Every page's."""
    page = api.get(V1 + path, params=params).raise_for_status().json()
    rest = items(api, path, **params | {"cursor": page["next"]}) if page["next"] else []
    return page["items"] + rest


def narrowed(api, **terms):
    token = made(api, "/tokens", name="narrow", **terms)
    client = Client(api.base_url, token["token"])
    client.id = token["id"]
    return client


def enrol(api, course, learner="ada", **details):
    return made(api, f"/courses/{course.id}/members", learner=learner, **details)


def problem(response):
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]
