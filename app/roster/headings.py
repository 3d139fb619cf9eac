"""What registrars and learning management systems call their columns, and people's roles."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from app.core.search import fold

Meaning = Literal[
    "ignore", "name", "first_name", "last_name", "student_id", "login", "email", "canvas_id",
    "section", "role", "status",
]  # fmt: skip

# Patterns of what `plain` gives. Of two columns with one meaning, the earlier pattern's is taken.
_WHOSE = "(ogrenci(nin)?|ogr|students?|learner|katilimci|kursiyer|your)"
_NO = "(no|nosu|numara(si|niz)?|number|num|nr|id|idnumber|idno|kodu?|code)"
_FIRST, _LAST = "(ad|adi|adiniz|isim|ismi)", "(soyad|soyadi|soyadiniz|soyisim|soyismi)"
_PATTERNS: dict[Meaning, str] = {
    "name": f"fullname {_FIRST}(ve)?{_LAST} tamadi? name(and)?surname first(name)?(and)?lastname"
    f" {_LAST}(ve)?{_FIRST} last(name)?first(name)? surnamename name students? ogrenci displayname",
    "first_name": f"firstnames? givennames? forenames? first {_FIRST} preferred(first)?name",
    "last_name": f"lastname surname familyname last {_LAST}",
    "student_id": f"{_WHOSE}(sicil)?{_NO} okul{_NO} sid orgdefinedid sis(user)?id"
    f" (university|campus|banner|empl|matric(ulation)?|registration|roll){_NO} uin idn(o|umber)"
    " idnumarasi numara(si|niz)? kimliknumarasi userid id no number",
    "login": "sisloginid loginid login username kullanici(adi|kodu) netid",
    "email": "(e?mail|eposta)(address|adresi(niz)?|niz)?"
    " (kurum(sal)?|okul|universite|school|university|campus|primary|preferred)(e?mail|eposta).*",
    "canvas_id": "canvasuserid canvasid",
    "section": "sections? (course|class)?section(name|no|number|code)? (ders)?sube(si|no|kodu|adi)?"
    " groups gruplar group1? grup grubu",
    "role": "(course|user)?roles? role(1|name) rol(u|ler|leri)? gorevi? enroll?menttype",
    "status": "(enroll?ment|registration|reg)?status (kayit|ogrenim)?durumu?"
    " availability suspended",
}
_SPELLINGS = [
    (meaning, re.compile(f"{_WHOSE}?({pattern})"))
    for meaning, patterns in _PATTERNS.items()
    for pattern in patterns.split()
]
VAGUE = {"id", "no", "number"}
"""These may as well head a count of the rows, or the course's number."""

NATIONAL_ID = re.compile("^tc|^yu?k?no|kimlikno|national|passport|pasaport|^ssn")
SOME_NUMBER = re.compile(f".*{_NO}")
# These look like names and ids, and are not the learner's.
SOMETHING_ELSE = re.compile(
    "fakulte|bolum|program|birim|enstitu|yuksekokul|anabilim|ders|donem|sinif|danisman|ogretim|baba"
    "|anne|veli|uyruk|cinsiyet|dogum|telefon|^tel|^cep|gsm|aciklama|tarih|yili|sira|faculty|depart"
    "|school|college|major|course|crn|term|year|level|advis|instructor|teacher|parent|institution"
    "|phone|mobile|birth|date|time|download|access|comment|note|city|grade|class"
)

LEARNER_ROLE = re.compile("student|learner|ogrenci|ogrenen|katilimci|kursiyer|audit|dinleyici")
OTHER_ROLE = re.compile(
    "teach|instructor|lecturer|professor|faculty|staff|assistant|grader|reader|tutor|manager|admin"
    "|designer|builder|observer|guest|studentview|teststudent|demostudent|^g?ta(enrollment)?$"
    "|ogretmen|egitmen|egitimci|egitici|ogr(etim)?(gor|uye|ele)|asistan|ar(s|astirma)?gor"
    "|yonetici|gozlemci|misafir$|konuk$"
)
# Matched against the heading and the value together, since "No" alone says nothing.
HAS_LEFT = re.compile(
    "drop|withdr[ae]w|waitlist|cancel|deleted|unenrol|notenrol|inactive|(?<=.)suspended"
    "|^suspendedyes|^availabilityno|cekil|silin|birakti|ayril|pasif|iptal|dondur|ilisigikesil"
)


class Heading(NamedTuple):
    rank: int
    meaning: Meaning


def plain(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text[:100]))


@lru_cache(maxsize=1024)
def _known(spelling: str) -> Heading | None:
    ranked = enumerate(_SPELLINGS)
    return next(
        (Heading(n, meant) for n, (meant, each) in ranked if each.fullmatch(spelling)), None
    )


def known(cell: str) -> Heading | None:
    """A heading may be in two languages, or have a remark: "Adı / Name", "E-mail (required)"."""
    first, *others = map(plain, re.split(r"[/(\[|]| - ", cell[:100]))
    if NATIONAL_ID.search(first) or SOMETHING_ELSE.search(first):
        others = []  # "Danışman (Adı Soyadı)"
    return next(filter(None, map(_known, (plain(cell), first, *others))), None)
