"""A strict LTI 1.3 platform on loopback that behaves as Moodle or as Canvas does.

It shares no code with the tool, and lives on another site, so that its frames are cross-site.

    with running("canvas") as lms:
        lms.install(site.url)                      # or client.get(lms.registration(invitation))
        course = lms.course()
        ada, teacher = course.enrol(), course.enrol("instructor")
        lms.launch(client, teacher, course)        # a course: deep linking
        forms_in(answer)[0].send(client)           # the tool's answer adds to course.links
        lms.launch(client, ada, course.links[0], age_seconds=600)   # see `Launch` for changes
        page.goto(lms.page(ada, course.links[0]))  # in a browser; the frame is named "tool"
        course.links[0].grade(ada)

`lms.refusals` says why it refused anything, and `lms.requests` has all that it was asked.
"""

import re
import secrets
import threading
from contextlib import ExitStack, contextmanager
from http.server import ThreadingHTTPServer
from urllib.parse import urlencode

from tests.app.lti import platform_launches, platform_registration, platform_services
from tests.app.lti.platform_courses import Course, Tool, unique
from tests.app.lti.platform_http import Handler, Refused, forms_in, require
from tests.app.lti.platform_keys import new_key
from tests.app.lti.platform_launches import Launch

HOSTS = ("127.0.0.2", "127.0.0.3")
"""Its courses' host, and the one where Canvas authorises. The tool must be let to reach them."""
ROUTES = platform_launches.ROUTES | platform_registration.ROUTES | platform_services.ROUTES


class Platform:
    def __init__(self, kind, url, sso_url):
        assert kind in ("moodle", "canvas")
        self.kind, self.is_canvas, self.url = kind, kind == "canvas", url
        self.sso_url = sso_url if self.is_canvas else url
        self.issuer = "https://canvas.instructure.com" if self.is_canvas else url
        self.client_id = unique()
        self.deployment_id = f"12:{unique()}" if self.is_canvas else "3"
        self.authorisation_url = f"{self.sso_url}/authorise"
        self.jwks_url = f"{self.sso_url}/jwks"
        self.token_url = self.token_audience = f"{self.sso_url}/token"
        self.keys = [new_key(0)]
        self.tool = None
        self.courses, self.requests, self.refusals = [], [], []
        self.launches, self.tokens = {}, {}
        self.registration_tokens = set()
        self.configuration = {}
        """Laid over its OpenID configuration."""
        self.is_down = False
        self.before = None
        """Called with each request. It may wait, or raise `Refused`."""
        self.page_size = 50
        self.next_origin = None
        """Where its links to a next page point, if not at itself."""
        self._used = set()
        self._one_at_a_time = threading.RLock()

    def install(self, tool_url):
        """What an administrator types into the LMS's manual form."""
        launch_url = f"{tool_url}/lti/launch"
        self.tool = Tool(f"{tool_url}/lti/login", [launch_url], f"{tool_url}/lti/jwks", launch_url)

    def registration(self, invitation_url):
        """The address that the LMS opens when an administrator pastes an invitation."""
        self.registration_tokens.add(token := secrets.token_urlsafe())
        configuration = f"{self.url}/openid-configuration"
        query = urlencode({"openid_configuration": configuration, "registration_token": token})
        return f"{invitation_url}{'&' if '?' in invitation_url else '?'}{query}"

    def registration_page(self, invitation_url):
        """For a browser. Its heading turns to "Closed" when the tool says that it is done."""
        return f"{self.url}/administration?{urlencode({'tool': self.registration(invitation_url)})}"

    def course(self, title="Machine learning", copy_of=None):
        self.courses.append(copy_of.copy() if copy_of else Course(title))
        return self.courses[-1]

    def page(self, user, place, framed=True, **changes):
        """For a browser: the course page that frames the tool, or a launch in the window itself."""
        launch = Launch(user, place, **{"storage": framed} | changes)
        self.launches[launch.id] = launch
        return f"{self.url}/{'course' if framed else 'start'}/{launch.id}"

    def signed_launch(self, client, user, place, method="post", **changes):
        """Logs in, and gives the `Form` that the browser would now post to the tool."""
        answer = client.get(
            self.page(user, place, framed=False, **changes),
            params={"method": method},
            follow_redirects=False,
        )
        if answer.is_redirect:
            answer = client.get(answer.headers["Location"], follow_redirects=False)
        else:
            answer = forms_in(answer)[0].send(client)
        if answer.is_redirect:
            answer = client.get(answer.headers["Location"], follow_redirects=False)
        else:
            onward = [f for f in forms_in(answer) if f.action.startswith(self.authorisation_url)]
            assert onward, f"The login gave {answer.status_code}: {answer.text}"
            answer = onward[0].send(client)
        assert answer.is_success, answer.text
        # A browser sends a Secure cookie to loopback over plain HTTP, and httpx does not.
        for cookie in client.cookies.jar:
            cookie.secure = False
        return forms_in(answer)[0]

    def launch(self, client, user, place, **changes):
        """A whole launch with an httpx client. Gives the tool's answer, redirects not followed."""
        return self.signed_launch(client, user, place, **changes).send(client)

    def rotate_keys(self, keep_old=True):
        self.keys = [*self.keys * keep_old, new_key(len(self.keys))]

    def forged_key(self, known_id=True):
        """A key that the platform does not publish, under its present key's id or a new one."""
        return new_key("forged", self.keys[-1].kid if known_id else None)

    def asked(self, ending, method=None):
        found = [request for request in self.requests if request.path.endswith(ending)]
        return [request for request in found if method in (None, request.method)]

    def service_url(self, course, path):
        query = "" if self.is_canvas else f"?type_id={self.deployment_id}"
        return f"{self.url}/services/{course.id}/{path}{query}"

    def column_url(self, course, column):
        return self.service_url(course, f"lineitems/{column.id}/lineitem")

    def use_once(self, value, name):
        require(value and value not in self._used, f"{name} is missing, or was used before")
        self._used.add(value)

    def answer(self, request):
        try:
            reply = self._route(request)
        except Refused as refusal:
            if request.path != "/favicon.ico":  # The browser's own idea.
                self.refusals.append(f"{request.method} {request.path}: {refusal}")
            reply = refusal.reply
        request.status = reply.status
        self.requests.append(request)
        return reply

    def _route(self, request):
        require(not self.is_down, "Down for maintenance", 503)
        if self.before:
            self.before(request)
        for pattern, view in ROUTES.items():
            if found := re.fullmatch(pattern, f"{request.method} {request.path}"):
                agent = request.headers.get("User-Agent", "")
                # A test's own httpx client stands in for a browser on the pages.
                is_page = pattern in platform_launches.ROUTES
                require(is_page or (agent and "python" not in agent), "No product User-Agent", 403)
                with self._one_at_a_time:
                    return view(self, request, *found.groups())
        raise Refused(404, "Not found")


@contextmanager
def running(kind):
    with ExitStack() as stack:
        servers = [stack.enter_context(ThreadingHTTPServer((host, 0), Handler)) for host in HOSTS]
        lms = Platform(kind, *("http://{}:{}".format(*one.server_address) for one in servers))
        for server in servers:
            server.answer = lms.answer
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            stack.callback(server.shutdown)
        yield lms
