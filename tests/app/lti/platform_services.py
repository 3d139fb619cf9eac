"""The test platform's services: tokens, grades (AGS) and rosters (NRPS)."""

import re
from datetime import datetime
from urllib.parse import urlencode

from tests.app.lti.platform_courses import AGS, NRPS, Column, Mark, unique
from tests.app.lti.platform_http import Reply, require
from tests.app.lti.platform_keys import from_tool

MEDIA = "application/vnd.ims.lis.{}+json"
ROSTER = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
SUBMISSION = "https://canvas.instructure.com/lti/submission"
TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+(Z|[+-]\d\d:\d\d)"
ACTIVITY = ("Initialized", "Started", "InProgress", "Submitted", "Completed")
GRADING = ("FullyGraded", "Pending", "PendingManual", "Failed", "NotReady")


def token(lms, request):
    form = request.form
    require(form.get("grant_type") == "client_credentials", "unsupported_grant_type")
    kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    require(form.get("client_assertion_type") == kind, "Wrong client_assertion_type")
    claims = from_tool(lms, form.get("client_assertion", ""))
    require(claims.get("sub") == lms.client_id, "sub is not the client id")
    require(claims.get("aud") in (lms.token_audience, [lms.token_audience]), "Wrong aud")
    lms.use_once(claims.get("jti"), "jti")
    asked = set(form.get("scope", "").split())
    granted = asked & lms.tool.scopes  # Moodle narrows them in silence.
    require(granted == asked if lms.is_canvas else granted, "invalid_scope")
    lms.tokens[secret := unique()] = granted
    reply = {"access_token": secret, "token_type": "Bearer", "expires_in": 3600}
    return Reply(reply | {"scope": " ".join(granted)})


def _enter(lms, request, course_id, media_type, *scopes):
    """Gives the course, if the request has one of the scopes and is rightly made."""
    require(set(scopes) & lms.tokens.get(request.bearer, set()), "Invalid token or scope", 401)
    header = "Accept" if request.method == "GET" else "Content-Type"
    require(request.headers.get(header) == media_type, "No handler found")
    require(lms.is_canvas or request.query.get("type_id") == lms.deployment_id, "No type_id")
    course = next((course for course in lms.courses if course.id == course_id), None)
    require(course, "No such course", 404)
    return course


def _column(course, id):
    column = next((column for column in course.columns if column.id == id), None)
    require(column, "No such line item", 404)
    return column


def _described(lms, course, column):
    found = {
        "id": lms.column_url(course, column),
        "label": column.label,
        "scoreMaximum": column.maximum,
        "resourceLinkId": column.link and column.link.id,
        "resourceId": column.resource_id,
        "tag": column.tag,
    }
    return {name: value for name, value in found.items() if value is not None}


def _paged(lms, request, rows):
    """Canvas always pages. Moodle does when asked, and its next link loses the role filter."""
    size = int(request.query.get("limit", lms.page_size if lms.is_canvas else 10**6))
    size = min(size, lms.page_size) if lms.is_canvas or "limit" in request.query else size
    first = int(request.query.get("from", 0))
    query = {name: v for name, v in request.query.items() if lms.is_canvas or name != "role"}
    here = lms.url + request.path
    links = [f'<{here}?{urlencode(query | {"from": 0})}>; rel="first"']
    if first + size < len(rows):
        after = f"{lms.next_origin or lms.url}{request.path}"
        links.append(f'<{after}?{urlencode(query | {"from": first + size})}>; rel="next"')
    return rows[first : first + size], {"Link": ",".join(links)}


def line_items(lms, request, course_id):
    scopes = [AGS + "lineitem.readonly", *[AGS + "lineitem"] * lms.is_canvas]
    course = _enter(lms, request, course_id, MEDIA.format("v2.lineitemcontainer"), *scopes)
    items = [_described(lms, course, column) for column in course.columns]
    filters = {"resource_link_id": "resourceLinkId", "resource_id": "resourceId", "tag": "tag"}
    for parameter, name in filters.items():
        if parameter in request.query:
            items = [item for item in items if item.get(name) == request.query[parameter]]
    items, headers = _paged(lms, request, items)
    return Reply(items, headers=headers)


def add_line_item(lms, request, course_id):
    course = _enter(lms, request, course_id, MEDIA.format("v2.lineitem"), AGS + "lineitem")
    body = request.json
    require(body.get("label") and body.get("scoreMaximum", 0) > 0, "No label or scoreMaximum")
    link = next((link for link in course.links if link.id == body.get("resourceLinkId")), None)
    require(link or "resourceLinkId" not in body, "No such resource link", 404)
    column = Column(
        body["label"], body["scoreMaximum"], link, body.get("resourceId"), body.get("tag")
    )
    course.columns.append(column)
    return Reply(_described(lms, course, column), 201)


def score(lms, request, course_id, column_id):
    course = _enter(lms, request, course_id, MEDIA.format("v1.score"), AGS + "score")
    column, body = _column(course, column_id), request.json
    require(re.fullmatch(TIMESTAMP, body.get("timestamp", "")), "Bad timestamp")
    require(body.get("activityProgress") in ACTIVITY, "Bad activityProgress")
    require(body.get("gradingProgress") in GRADING, "Bad gradingProgress")
    given = body.get("scoreGiven")
    require(given is None or (given >= 0 and body.get("scoreMaximum", 0) > 0), "Bad score")
    gradable = [u.sub for u in course.users if u.role == "learner" and not u.is_suspended]
    unfit = 422 if lms.is_canvas else 400
    require(body.get("userId") in gradable, "User not found in course or is not a student", unfit)
    require(column.is_published or not lms.is_canvas, "This assignment is still unpublished", 422)

    at, before = datetime.fromisoformat(body["timestamp"]), column.marks.get(body["userId"])
    if before and lms.is_canvas:
        require(at >= before.changed_at, "Provided timestamp is before last updated timestamp")
    elif before:
        later = int(at.timestamp()) > int(before.changed_at.timestamp())
        require(later, "Refusing score with an earlier timestamp", 409)
    final = body["gradingProgress"] in ("FullyGraded", *["PendingManual"] * lms.is_canvas)
    share = given / body["scoreMaximum"] if final and given is not None else None
    require(lms.is_canvas or not column.is_locked, "", 500)
    if lms.is_canvas and body.get(SUBMISSION, {}).get("new_submission", True):
        _hand_in(column, body)
    if not (before and before.is_overridden):
        column.marks[body["userId"]] = Mark(share, at)
    column.scores.append(body)
    return Reply({"resultUrl": lms.url + request.path} if lms.is_canvas else "")


def _hand_in(column, body):
    made = column.submissions.get(body["userId"], [])
    reason = "The maximum number of allowed attempts has been reached for this submission"
    require(len(made) != column.allowed_attempts, reason, 422)
    if body["activityProgress"] != "Initialized":
        at = body.get("submission", {}).get("submittedAt", body["timestamp"])
        column.submissions[body["userId"]] = [*made, datetime.fromisoformat(at)]


def results(lms, request, course_id, column_id):
    media_type = MEDIA.format("v2.resultcontainer")
    course = _enter(lms, request, course_id, media_type, AGS + "result.readonly")
    column = _column(course, column_id)
    found = [
        {"userId": user.sub, "resultScore": column.grade(user), "resultMaximum": column.maximum}
        for user in course.users
        if user.sub in column.marks and request.query.get("user_id", user.sub) == user.sub
    ]
    found, headers = _paged(lms, request, found)
    return Reply(found, headers=headers)


def memberships(lms, request, course_id):
    course = _enter(lms, request, course_id, ROSTER, NRPS)
    members = [
        {
            "user_id": user.sub,
            "status": "Inactive" if user.is_suspended else "Active",
            "roles": [
                role if lms.is_canvas else role.partition("#")[2] for role in user.roles(lms)
            ],
            **(user.details if lms.tool.shares_names else {}),
        }
        for user in course.users
        if user.role != "administrator" and (lms.is_canvas or not user.is_suspended)
    ]
    members, headers = _paged(lms, request, members)
    body = {"id": lms.url + request.path, "context": {"id": course.id}, "members": members}
    return Reply(body, headers={"Content-Type": ROSTER, **headers})


ROUTES = {
    "POST /token": token,
    r"GET /services/(\w+)/lineitems": line_items,
    r"POST /services/(\w+)/lineitems": add_line_item,
    r"POST /services/(\w+)/lineitems/(\w+)/lineitem/scores": score,
    r"GET /services/(\w+)/lineitems/(\w+)/lineitem/results": results,
    r"GET /services/(\w+)/memberships": memberships,
}
