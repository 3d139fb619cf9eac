"""Sends a page's form as a browser would, so that a test can keep one while things change."""

from html.parser import HTMLParser


class Form(HTMLParser):
    """The form of `response` whose action ends with `action`."""

    def __init__(self, client, response, action=""):
        super().__init__()
        self.client, self.address, self.fields, self.buttons = client, response.url, {}, {}
        self._wanted, self._is_inside, self._select = action, False, None
        self.feed(response.text[response.text.index("<main") : response.text.index("</main>")])

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self._is_inside = attrs.get("action", "").endswith(self._wanted)
            self.address = attrs.get("action", self.address) if self._is_inside else self.address
        elif self._is_inside:
            name, value = attrs.get("name"), attrs.get("value", "")
            if tag == "select":
                self._select = name
            elif tag == "button":
                self.buttons[name] = value
            elif tag == "option" and "selected" in attrs:
                self.fields.setdefault(self._select, []).append(value)
            elif tag == "input" and (attrs.get("type") != "checkbox" or "checked" in attrs):
                self.fields.setdefault(name, []).append(value)

    def send(self, button=None, **changes):
        pressed = {button: self.buttons[button]} if button else {}
        return self.client.post(self.address, data=self.fields | pressed | changes)
