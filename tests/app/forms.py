"""A page's forms, filled in and sent as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    client: object
    page: str
    action: str
    fields: list = field(default_factory=list)
    """Each one's name, value and attributes."""
    buttons: list = field(default_factory=list)
    """Each one's name and value."""

    def send(self, press=None, files=None, **typed):
        """`press` is a button's name. A value of None leaves a field out, as with a cleared box."""
        data = {}
        for name, value, _ in self.fields:
            data.setdefault(name, []).append(value)
        name, value = next((b for b in self.buttons if press in (None, b[0])), (None, None))
        data |= ({name: value} if name else {}) | typed
        data = {name: value for name, value in data.items() if value is not None}
        headers = {"Referer": self.page}
        return self.client.post(
            self.action, data=data, files=files, headers=headers, follow_redirects=False
        )


class _Reader(HTMLParser):
    def __init__(self, client, page):
        super().__init__()
        self.client, self.page, self.forms = client, page, []
        self.form = self.open_field = None
        self.by_id, self.outside = {}, []

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value")
        if tag == "form" and given.get("method") == "post":
            self.form = Form(self.client, self.page, urljoin(self.page, given.get("action", "")))
            self.forms.append(self.form)
            self.by_id[given.get("id")] = self.form
        elif tag == "button" and "form" in given:
            self.outside.append((given["form"], (name, value)))
        elif not self.form or "disabled" in given:
            return
        elif tag == "button" and given.get("type") != "button":
            if "formaction" in given:
                action = urljoin(self.page, given["formaction"])
                self.forms.append(Form(self.client, self.page, action, self.form.fields))
                self.forms[-1].buttons.append((name, value))
            else:
                self.form.buttons.append((name, value))
        elif tag == "option" and self.open_field:
            self.open_field[2]["last option"] = value
            if "selected" in given or self.open_field[1] is None:
                self.open_field[1] = value
        elif name and tag in ("select", "textarea"):
            self.open_field = [name, None if tag == "select" else "", given]
            self.form.fields.append(self.open_field)
        elif name and given.get("type") in ("checkbox", "radio"):
            if "checked" in given or "required" in given:
                self.form.fields.append([name, value or "on", given])
        elif name and tag == "input" and given.get("type") != "file":
            self.form.fields.append([name, value or "", given])

    def handle_data(self, text):
        if self.open_field and self.lasttag == "textarea":
            self.open_field[1] += text.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None
        if tag in ("select", "textarea"):
            self.open_field = None


def forms_in(client, response):
    """Those that post, and have a button to do it."""
    reader = _Reader(client, str(response.url))
    reader.feed(response.text)
    for id, button in reader.outside:
        if id in reader.by_id:
            reader.by_id[id].buttons.append(button)
    return [form for form in reader.forms if form.buttons]


def form_in(client, response, ending):
    return next(form for form in forms_in(client, response) if form.action.endswith(ending))


def form_at(client, path, ending=None):
    """The form on the page at `path` whose action ends so, or else is `path` itself."""
    return form_in(client, client.get(path), ending or path)
