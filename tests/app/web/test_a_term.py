"""An instructor runs a term in Turkish, in the browser alone."""

import csv
import io

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from app.models.people import Account
from tests.app.browsing import PHONE, assert_accessible, button, tab, write
from tests.app.sites import PASSWORD, serving

ROSTER = """\
Öğrenci No;Adı;Soyadı;E-posta
0241;Ayşe;Yılmaz;ayse@example.edu
0242;Çağrı;Şahin;cagri@example.edu
0243;Işıl;Öztürk;isil@example.edu
0244;İsmail;Güneş;ismail@example.edu
""".replace("\n", "\r\n").encode("cp1254")
CHECKS = """\
import numpy as np
from grader.kit import check, compare

@check(tr="İki satır")
def two_rows(solution):
    compare(solution.shares, np.array([[1.0, 3.0, 4.0], [10.0, 20.0, 5.0]]))
"""
ONE_MORE_CHECK = """
@check(tr="Tek sütun")
def one_column(solution):
    compare(solution.shares, np.array([[2.0], [5.0]]))
"""
NAMED = "En büyüğe böldün"


def dividing_by(totals):
    return f"def shares(x):\n    totals = {totals}\n    return x / totals\n"


RIGHT = dividing_by("x.sum(axis=1, keepdims=True)")


@pytest.mark.long
def test_an_instructor_runs_a_term_from_a_roster_to_exported_grades(grader, tmp_path, new_page):
    with serving(tmp_path, grader) as site:
        teacher = site.learner()
        allow_to_teach(site, teacher.username)
        staff = new_page(
            site, teacher, expected=["409"], locale="tr-TR", timezone_id="Europe/Istanbul"
        )
        start_course(staff)
        links = import_roster(staff)
        write_exercise(staff)
        assign(staff)

        ayse, cagri, isil = (
            accept(new_page(site, locale="tr-TR"), links[name], name.split()[0])
            for name in ("Ayşe Yılmaz", "Çağrı Şahin", "Işıl Öztürk")
        )
        submit(ayse, dividing_by("x.max(axis=1, keepdims=True)"))
        expect(ayse.locator(".report .mistake")).to_have_count(0)
        submit(cagri, RIGHT)

        name_the_group(staff)
        ayse.reload()
        tab(ayse, "Rapor").click()
        submit(isil, dividing_by("x.max(axis=1)[:, None]"))
        for earlier_or_later in (ayse, isil):
            expect(earlier_or_later.get_by_role("heading", name=NAMED)).to_be_visible()
            expect(earlier_or_later.locator(".mistake strong")).to_have_text("toplama")

        extend(staff, "Ayşe Yılmaz · 0241")
        for learner, due in ((ayse, "8 Mar 2100"), (isil, "1 Mar 2100")):
            learner.reload()
            expect(learner.locator("#terms")).to_contain_text(due)

        assert [row[-1] for row in gradebook(staff)] == ["0", "7,5", "0", ""]
        fix_and_regrade(staff)
        on_screen = gradebook(staff)
        assert on_screen == [
            ["Ayşe Yılmaz", "3,75", "3,75"],
            ["Çağrı Şahin", "7,5", "7,5"],
            ["Işıl Öztürk", "3,75", "3,75"],
            ["İsmail Güneş", "", ""],
        ]
        staff.get_by_text("Notları dışa aktar").click()
        exported = download(staff, link(staff, "Türkçe Excel için CSV"))
        assert [[row["Ad"], row["1. hafta: Satır payları"], row["Toplam"]] for row in exported] == (
            on_screen
        )
        assert [row["Öğrenci no"] for row in exported] == ["0241", "0242", "0243", "0244"]

        staff.locator("tbody td a").first.click()
        expect(staff.get_by_role("heading", name="Öğrencinin gördüğü rapor")).to_be_visible()
        staff.get_by_role("link", name="yeniden değerlendirmeden önce").click()
        expect(staff.get_by_role("heading", name=NAMED)).to_be_visible()
        staff.set_viewport_size(PHONE)
        expect(link(staff, "Ayarlar")).to_be_in_viewport(ratio=1)
        assert_accessible(staff)


def allow_to_teach(site, username):
    with site.service.database.write() as session:
        session.scalars(select(Account).filter_by(username=username)).one().may_teach = True


def link(page, name):
    return page.get_by_role("main").get_by_role("link", name=name, exact=True)


def download(page, control):
    with page.expect_download() as started:
        control.click()
    text = started.value.path().read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";"))


def start_course(staff):
    staff.goto("/courses")
    staff.get_by_label("Ders adı").fill("BİL 101")
    staff.get_by_label("Saat dilimi").select_option("Europe/Istanbul")
    button(staff, "Dersi oluştur").click()


def import_roster(staff):
    link(staff, "Sınıf listesi yükle").click()
    file = {"name": "liste.csv", "mimeType": "text/csv", "buffer": ROSTER}
    staff.get_by_label("CSV ya da XLSX").set_input_files(file)
    button(staff, "Önizlemeyi göster").click()
    expect(staff.get_by_role("cell", name="Çağrı", exact=True)).to_be_visible()
    button(staff, "Bu kişileri aktar").click()
    rows = download(staff, button(staff, "Davet bağlantılarını indir"))
    return {row["Ad"]: row["Davet bağlantısı"] for row in rows}


def write_file(staff, name, code):
    field = staff.locator(f'[name="file:{name}"]')
    staff.locator(".code-editor", has=field).locator(".cm-content").press("Control+a")
    staff.keyboard.insert_text(code)
    expect(field).to_have_value(code)


def publish(staff):
    button(staff, "Yayımla").click()
    expect(staff.locator("#outcome")).to_have_text("✓ Yayımlandı", timeout=120_000)


def write_exercise(staff):
    link(staff, "Alıştırmalar").click()
    staff.get_by_label("Kısa ad").fill("paylar")
    button(staff, "Yazmaya başla").click()
    expect(staff.get_by_label("Alıştırmanın başlığı")).to_be_visible()
    expect(staff.locator(".leftovers")).to_have_count(0)
    staff.get_by_label("Alıştırmanın başlığı").fill("Satır payları")
    staff.get_by_label("Listeler için tek cümle").fill("Her satırı toplamına böl.")
    staff.get_by_label("Yazılacak fonksiyonlar").fill("shares")
    staff.get_by_label("Döngü kurmaması").fill("")
    staff.get_by_label("Ne yapılacak?").fill("`shares(x)` her satırı toplamına böler.")
    write_file(staff, "starter.py", "def shares(x):\n    raise NotImplementedError\n")
    write_file(staff, "solution.py", RIGHT)
    write_file(staff, "checks.py", CHECKS)
    staff.locator("#mistakes summary").click()
    write_file(staff, "mistakes/global-mean.py", dividing_by("x.sum()"))
    publish(staff)
    expect(staff.locator(".leftovers a")).to_have_text(["Beklenen hatalar", "İpuçları"])
    expect(link(staff, "Önceki gönderimleri yeniden değerlendir")).to_have_count(0)


def assign(staff):
    link(staff, "Ödev olarak ver").click()
    expect(staff.get_by_role("checkbox", name="Satır payları")).to_be_checked()
    staff.get_by_label("Başlık").fill("1. hafta")
    staff.get_by_role("spinbutton", name="Satır payları").fill("7.5")
    staff.get_by_label("Son teslim zamanı").fill("2100-03-01T12:00")
    button(staff, "Ödevi kaydet").click()
    button(staff, "Devam et").click()  # The year is doubted.
    expect(staff.locator(".tasks")).to_contain_text("0 / 4")


def accept(page, invitation, username):
    page.goto(invitation)
    page.get_by_label("Kullanıcı adı").fill(username)
    page.get_by_label("Parola").fill(PASSWORD)
    button(page, "Hesap aç ve katıl").click()
    link(page, "Satır payları").click()
    return page


def submit(page, code):
    write(page, code)
    button(page, "Gönder").click()
    expect(page.locator(".report .score")).to_be_visible()


def name_the_group(staff):
    link(staff, "Kavram yanılgıları").click()
    link(staff, "Satır payları").click()
    staff.get_by_text("Bu gruba ad ver").click()
    staff.locator("[name=title_tr]").fill(NAMED)
    staff.locator("[name=explanation_tr]").fill("Pay, **toplama** bölünerek bulunur.")
    button(staff, "Bu geri bildirimi ver").click()
    expect(staff.locator(".tally-title")).to_have_text(NAMED)


def extend(staff, learner):
    link(staff, "Ödevler").click()
    link(staff, "Ek süreler").click()
    staff.get_by_label("Öğrenci", exact=True).select_option(label=learner)
    staff.get_by_label("Yeni teslim zamanı").fill("2100-03-08T12:00")
    button(staff, "Ek süre ver").click()
    button(staff, "Devam et").click()
    expect(button(staff, "Geri al")).to_be_visible()


def preview_with(staff, checks):
    link(staff, "Alıştırmalar").click()
    link(staff, "Satır payları").click()
    write_file(staff, "checks.py", checks)
    publish(staff)
    link(staff, "Önceki gönderimleri yeniden değerlendir").click()
    staff.locator(".heading button").click()


def fix_and_regrade(staff):
    figures = staff.locator(".tally dd")  # Graded, differing, rising and falling.
    # This version holds the named group, but its learners have been told of it already.
    preview_with(staff, CHECKS)
    expect(figures).to_have_text(["3", "0", "0", "0"])

    preview_with(staff, CHECKS + ONE_MORE_CHECK)
    expect(figures).to_have_text(["3", "2", "2", "0"])
    expect(staff.locator(".regraded small")).to_have_text([NAMED] * 4)
    button(staff, "Yeni sonuçları uygula").click()
    expect(staff.locator(".notice")).to_contain_text("uyguladı")


def gradebook(staff):
    """Each row's name and points, with no grade as an empty cell."""
    link(staff, "Not defteri").click()
    rows = staff.locator("tbody tr")
    expect(rows).to_have_count(4)
    cells = (row.locator("th, td").all_inner_texts() for row in rows.all())
    return [[cell.strip().split("\n")[0].strip(" \N{EN DASH}") for cell in row] for row in cells]
