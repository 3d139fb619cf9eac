"""Someone who is erased comes back only of their own accord."""

import pytest

from tests.app.lti.launching import administrator, text_of
from tests.app.lti.linked import linked_at


@pytest.mark.both_databases
def test_the_roster_does_not_undo_an_erasure_and_the_administrator_is_told_what_does(site, moodle):
    with linked_at(site, moodle) as linked, administrator(site) as admin:
        ada, _ = linked.joined(), linked.joined(name="Bob B")
        linked.give(ada, 5)
        page = f"/admin/people/{linked.person_id(ada)}"
        assert "they start afresh" in text_of(admin.get(page), "lms-note")
        admin.post(f"{page}/erase", data={"sure": "on"}).raise_for_status()
        assert linked.sync()["added"] == 0
        assert "Ada" not in admin.get(f"/courses/{linked.id}/people").text

        linked.launch(ada)
        ada.name = "Ada King"
        linked.sync()
        assert (linked.seat(ada).name, linked.deliveries()) == ("Ada King", [])
