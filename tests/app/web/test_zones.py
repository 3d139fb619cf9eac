from app.web.zones import zone_choices


def test_each_place_is_offered_once_in_the_readers_language_with_its_offset():
    choices = dict(zone_choices("tr"))
    assert choices["Europe/Istanbul"] == "İstanbul (GMT+03:00)"
    assert choices["Europe/London"].startswith("Londra")
    assert not choices.keys() & {"Asia/Istanbul", "Turkey", "W-SU", "Zulu"}


def test_an_alias_that_was_chosen_stays_on_offer():
    assert "Turkey" in dict(zone_choices("en", "Turkey"))
