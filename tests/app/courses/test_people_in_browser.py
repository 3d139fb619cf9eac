import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.app.browsing import PHONE, assert_accessible, button
from tests.app.classes import Class
from tests.app.sites import PASSWORD


def test_an_instructor_corrects_a_roster_and_a_learner_comes_in_by_invitation(site, new_page):
    course = Class.at(site)
    with course.join("instructor") as instructor:
        page = new_page(site, instructor, viewport=PHONE)
    page.goto(f"{course.pages}/people")
    page.get_by_role("link", name="Import a roster").click()
    roster = "Öğrenci No;Adı Soyadı;Lab\r\n0042;Ayşe Işık;Salı\r\n;İlker Çağlar;Cuma\r\n"
    file = {"name": "liste.csv", "mimeType": "text/csv", "buffer": roster.encode("cp1254")}
    page.locator("#file").set_input_files(file)
    button(page, "Show the preview").click()
    expect(page.locator(".row-errors")).to_contain_text("Row 3: This row has no student id")
    assert_accessible(page)
    page.get_by_label("Lab", exact=True).select_option("section")
    button(page, "Import these people").click()  # A changed mapping is shown before it is used.
    expect(page.locator("[name=previewed]")).to_have_attribute("value", "1 student_id name section")
    button(page, "Import these people").click()
    with page.expect_download() as download:
        button(page, "Download invitation links").click()
    [row] = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())

    guest = new_page(site)
    guest.goto(row["Invitation link"])
    expect(guest.get_by_text("This invitation is for Ayşe Işık.")).to_be_visible()
    guest.get_by_label("Username").fill(f"ayse-{course.id}")
    guest.get_by_label("Password").fill(PASSWORD)
    button(guest, "Make an account and join").click()
    expect(guest).to_have_url(site.url + course.pages)
    page.goto(f"{course.pages}/people?q=isik")
    expect(page.locator("tbody td")).to_have_text(
        ["Learner", "0042", "", "Salı", f"ayse-{course.id}"]
    )
    assert_accessible(page)
