"""The page that asks before a change, as a reader meets it."""

import html
import re

from tests.app.lti.platform_http import forms_in


def asked(answer):
    assert answer.status_code == 409
    return html.unescape(re.search(r'id="consequences">(.*?)</ul>', answer.text, re.DOTALL)[1])


def agree(client, question):
    [form] = (form for form in forms_in(question) if form.action == str(question.url))
    return form.send(client, agreed=re.search(r'name="agreed" value="(\w+)"', question.text)[1])


def seen_in(page):
    return re.search(r'name="seen" value="([^"]*)"', page.text)[1]
