"""Serves Open edX's own LTI views around one component, for the tool at the given address.

It runs in an environment of its own. What the rest of Open edX would supply is stood in for here:
a page that begins a launch, the check that an author may edit, and the gradebook, whose place is
taken by the table of scores that the views write.
"""

import json
import secrets
import sys
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler

import django
from django.conf import settings
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponseRedirect, JsonResponse
from django.urls import include, path

COURSE = "course-v1:Uni+ML101+2030"
COMPONENT = "block-v1:Uni+ML101+2030+type@lti_consumer+block@softmax"
APPS = ["django.contrib.auth", "django.contrib.contenttypes", "lti_consumer"]

tool_url, grade_mode, folder = sys.argv[1:]
server = ThreadedWSGIServer(("127.0.0.2", 0), WSGIRequestHandler)
url = "http://{}:{}".format(*server.server_address)
settings.configure(
    PLATFORM_NAME="Open edX",
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.2"],
    USE_TZ=True,
    ROOT_URLCONF=__name__,
    LMS_ROOT_URL=url,
    USAGE_ID_PATTERN=r"(?P<usage_id>[^/]+)",
    INSTALLED_APPS=APPS,
    MIGRATION_MODULES={name.rpartition(".")[2]: None for name in APPS},
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder, "edx.db")}},
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
    LOGGING={
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"errors": {"class": "logging.StreamHandler"}},
        "root": {"handlers": ["errors"]},
    },
)
django.setup()

from django.db.models.signals import post_save  # noqa: E402
from lti_consumer import data, models, utils  # noqa: E402
from lti_consumer.plugin import compat  # noqa: E402

call_command("migrate", run_syncdb=True, verbosity=0)
post_save.disconnect(sender=models.LtiAgsScore, dispatch_uid="publish_grade_on_score_update")
compat.user_has_studio_write_access = lambda *_: True
compat.load_enough_xblock = lambda _: None

passport = models.Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{tool_url}/lti/jwks")
component = models.LtiConfiguration.objects.create(
    version="lti_1p3",
    config_store="CONFIG_ON_DB",
    location=COMPONENT,
    lti_1p3_passport=passport,
    lti_1p3_oidc_url=f"{tool_url}/lti/login",
    lti_1p3_launch_url=f"{tool_url}/lti/launch",
    lti_advantage_deep_linking_enabled=True,
    lti_advantage_deep_linking_launch_url=f"{tool_url}/lti/launch",
    lti_advantage_ags_mode=grade_mode,
)


def begin(request):
    picked = component.ltidlcontentitem_set.first()
    launch = data.Lti1p3LaunchData(
        config_id=component.config_id,
        resource_link_id=COMPONENT,
        context_id=COURSE,
        context_title="Machine learning",
        deep_linking_content_item_id=picked and picked.id,
        **request.GET.dict(),
    )
    return HttpResponseRedirect(component.get_lti_consumer().prepare_preflight_url(launch))


def scores(request):
    rows = models.LtiAgsScore.objects.filter(line_item__resource_link_id=COMPONENT)
    shown = rows.values_list("user_id", "score_given", "score_maximum", "grading_progress")
    return JsonResponse(list(shown), safe=False)


urlpatterns = [
    path("api/", include("lti_consumer.plugin.urls")),
    path("begin", begin),
    path("scores", scores),
]
registration = {
    "issuer": url,
    "client_id": passport.lti_1p3_client_id,
    "auth_url": utils.get_lms_lti_launch_link(),
    "jwks_url": utils.get_lms_lti_keyset_link(passport.passport_id),
    "token_url": utils.get_lms_lti_access_token_link(passport.passport_id),
}
server.set_app(get_wsgi_application())
print(json.dumps(registration), flush=True)
server.serve_forever()
