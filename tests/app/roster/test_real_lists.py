"""Lists as people get them and type them. The samples are model-written, of made-up people."""

from pathlib import Path

import pytest

from app.core.search import fold
from tests.app.classes import Class

SAMPLES = Path(__file__).with_name("samples")
NAMES = ["ayse isik", "ilker caglar", "zeynep nur ozturk"]
IDS = ["20240421", "20240422", "20230107"]
ADDRESSES = ["ayse@example.edu", "ilker@example.edu", "zeynep@example.edu"]

FILES = {
    "autolab-headerless.csv": (
        ["ayse isik", "ben example", "cem ornek"],
        ["aisik@uni.example", "bexample@uni.example", "cornek@uni.example"],
    ),
    "brightspace-grades.csv": (["ayse isik", "ben example"], ["0042", "0043"]),
    "classlist-with-roles.csv": (["ayse isik", "ben example"], ["0042", "0043"]),
    "moodle-worksheet.csv": (NAMES, ADDRESSES),
    "registrar-school.csv": (NAMES, ["7", "58", "1204"]),
}
TYPED = {
    "a count below": "Öğrenci No;Adı Soyadı\n{0};{a}\n{1};{b}\n{2};{c}\nÖğrenci Sayısı:;130",
    "counts under the names": "Ad Soyad;Numara\n{a};{0}\n{b};{1}\n{c};{2}\nErkek;70\nKız;60",
    "ids that were added up": "Name,SID\n{a},{0}\n{b},{1}\n{c},{2}\nTotal,60710950",
    "a course number first": "10601,{0},{a}\n10601,{1},{b}\n10601,{2},{c}",
    "a national id and a faculty": "T.C. Kimlik No;Numarası;Fakülte;Kişi\n"
    "10000000146;{0};Fen;{a}\n11111111110;{1};Tıp;{b}\n22222222220;{2};Hukuk;{c}",
    "the same with no header": "10000000146;{0};Fen Fakültesi;{a}\n"
    "11111111110;{1};Tıp Fakültesi;{b}\n22222222220;{2};Hukuk Fakültesi;{c}",
    "a form's answers": "Zaman damgası,Adınız Soyadınız,Öğrenci Numaranız,Telefon Numaranız\n"
    "2026/10/01 3:04:05 ÖS GMT+3,{a},{0},05550000001\n2026/10/01 3:05:00 ÖS GMT+3,{b}, {1} ,\n"
    "2026/10/02 9:00:00 ÖÖ GMT+3,{c},{2},05550000003",
    "two languages": "Sıra / No;Öğrenci No / Student ID;Danışman (Adı Soyadı);Adı Soyadı / Name\n"
    "1;{0};Veli Can;{a}\n2;{1};Su Ak;{b}\n3;{2};Ece Er;{c}",
    "sections under titles": "Öğrenci No\tAdı Soyadı\nŞube 1\n{0}\t{a}\n{1}\t{b}\n\n2. Şube\n"
    "ÖĞRENCİ NO\tADI SOYADI\n{2}\t{c}",
    "surnames first, in capitals": "1;{0};IŞIK;Ayşe\n2;{1};ÇAĞLAR;İlker\n3;{2};ÖZTÜRK;Zeynep Nur",
    "ids formatted as amounts": "No;İsim\n20.240.421;{a}\n'{1};{b}\n2,0230107E+07;{c}",
    "the teacher's address below": "Sıra,Öğrenci No,Ad Soyad,Kurumsal E-Posta\n1,{0},{a},a@x.edu\n"
    "2,{1},{b},b@x.edu\n3,{2},{c},c@x.edu\nÖğretim Üyesi:,,Veli Can,v@x.edu",
    "roles and no header": "{a},{0},Öğrenci\nVeli Can,20100001,Eğitmen\n{b},{1},Öğrenci\n"
    "{c},{2},Öğrenci",
    "roles in Moodle's numbers": "idnumber,name,role1\n{0},{a},5\n20100001,Veli Can,3\n{1},{b},5\n"
    "{2},{c},5",
    "one line each, with no separator": "{0} {a}\n{1} {b}\n{2} {c}",
    "a title and no header": "Ders listesi\n{0},{a}\n{1},{b}\n{2},{c}",
    "a title with the course's number": "Ders:,10601\n{0},{a}\n{1},{b}\n{2},{c}",
    "a status": "Öğr.No;Ad-Soyad;Durumu\n{0};{a};Aktif\n20240500;Ali Er;Dersten Çekildi\n"
    "{1};{b};Devamsız\n{2};{c};Aktif",
}


@pytest.fixture(scope="module")
def people_in(shared_site):
    course = Class.at(shared_site)

    def preview(content):
        report = api.post(f"{course.api}/roster?preview=true", content=content).json()
        rows = report["rows"]
        return [fold(row["details"].get("name", "")) for row in rows], [r["learner"] for r in rows]

    with shared_site.api() as api:
        yield preview


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("[a-z]*")))
def test_a_list_as_it_is_exported_gives_its_learners_and_nobody_else(people_in, name):
    assert people_in((SAMPLES / name).read_bytes()) == FILES.get(name, (NAMES, IDS))


@pytest.mark.parametrize("kind", TYPED)
def test_a_list_as_it_is_typed_gives_its_learners_and_nobody_else(people_in, kind):
    text = TYPED[kind].format(*IDS, a="Ayşe Işık", b="İlker Çağlar", c="Zeynep Nur Öztürk")
    assert people_in(text.encode()) == (NAMES, IDS)


def test_a_name_that_reads_like_a_remark_is_still_a_person(people_in):
    names = ["Can Page", "Nan Sum", "Total Kaya", "Ali Count"]
    text = "No;Ad Soyad\n" + "".join(f"2024000{n};{name}\n" for n, name in enumerate(names))
    assert people_in(text.encode())[0] == [name.lower() for name in names]


def test_ids_that_are_words_are_all_kept(people_in):
    ids = ["ada1", "can2", "su", "zeynep.nur"]
    assert people_in("\n".join(["id", *ids]).encode())[1] == ids
