from tests.app.lti.conftest import canvas, lms, moodle  # noqa: F401
