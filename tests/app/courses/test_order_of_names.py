from tests.app.callers import enrol
from tests.app.classes import Class

NAMES = [
    *("Ali Can", "Alican", "Cem", "Çağla", "Émile", "Gül", "Ilgaz", "Işık", "İbrahim", "ipek"),
    *("Oya", "Ömer", "Suna", "Şahin", "Umut", "Ümit", "Walter", "Zeynep"),
]


def test_pages_and_files_list_names_in_the_turkish_alphabet(site, api):
    course = Class.at(site)
    course.assign()
    for number, name in enumerate(reversed(NAMES)):
        enrol(api, course, f"learner-{number}", name=name)
    with course.join("instructor") as instructor:
        for page in ("people", "gradebook"):
            text = instructor.get(f"{course.pages}/{page}").text
            assert sorted(NAMES, key=lambda name: text.index(f">{name}<")) == NAMES, page
        rows = instructor.get(f"{course.pages}/gradebook.csv").text.splitlines()[1:]
    assert [row.partition(",")[0] for row in rows] == NAMES


def test_a_section_is_one_in_either_case(site, api):
    course = Class.at(site)
    for name, section in (("Ada", "A"), ("Bora", "a"), ("Can", "B")):
        enrol(api, course, name, name=name, section=section)
    with course.join("instructor") as instructor:
        page = instructor.get(f"{course.pages}/gradebook?section=A").text
    assert [f">{name}<" in page for name in ("Ada", "Bora", "Can")] == [True, True, False]
    assert '<option value="a"' not in page
