"""An exercise's folder as a zip. An archive is read in memory, and only its text is unpacked."""

import re
import stat
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from app.authoring import folder
from app.authoring.folder import Files
from app.core.errors import N_, Refusal
from grader.layout import MAX_LISTED, is_clutter, is_read, shown
from grader.text import decode

MAX_ARCHIVE_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 100 * 2**20
MAX_ARCHIVE_FILES = 1000
# A route takes a little more, so that a near miss is told the limit.
MAX_UPLOAD_BYTES = MAX_ARCHIVE_BYTES + 2**20

_DIRECTORY_RECORD = b"PK\x01\x02"
_ENCRYPTED = 0x1
_BROKEN = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_TOO_LARGE = N_("A zip may be %(mib)s MiB, and unpack to %(unpacked)s MiB in %(files)s files.")


@dataclass(frozen=True)
class Unpacked:
    name: str
    """Of the folder that wraps the files, if there is one."""
    files: Files
    ignored: list[str]
    """Clutter, such as .DS_Store."""


def unpack(content: bytes) -> Unpacked:
    """Raises Refusal."""
    # zipfile reads every record before it can be asked how many there are. The margin is for
    # folders, and for the records of archives inside this one.
    if len(content) > MAX_ARCHIVE_BYTES or content.count(_DIRECTORY_RECORD) > 5 * MAX_ARCHIVE_FILES:
        raise _too_large()
    try:
        with ZipFile(BytesIO(content)) as archive:
            entries = _entries(archive)
            root = _root(entries)
            inside = {p.removeprefix(root): e for p, e in entries.items() if p.startswith(root)}
            wanted = {name: entry for name, entry in inside.items() if is_read(name)}
            # UTF-16 with CRLF spells one byte of text with up to four.
            folder.check_sizes({shown(n): e.file_size for n, e in wanted.items()}, bytes_per_byte=4)
            files = {name: _text(archive, name, entry) for name, entry in wanted.items()}
    except _BROKEN as error:
        raise Refusal(422, "not-a-zip", N_("This file is not a zip, or it is damaged.")) from error
    unread = sorted(entries.keys() - {root + name for name in wanted})
    # A draft cannot hold such files, so its proof would never learn that they were left out.
    if lost := [name for name in unread if not is_clutter(name)]:
        raise _would_be_ignored(lost)
    wrapper = root.rstrip("/").rpartition("/")[2]
    return Unpacked(wrapper, folder.checked(files), list(map(shown, unread)))


def pack(name: str, files: Mapping[str, str]) -> bytes:
    """The same files always give the same bytes."""
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for path, text in sorted(files.items()):
            entry = ZipInfo(f"{name}/{path}")
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return content.getvalue()


def _entries(archive: ZipFile) -> dict[str, ZipInfo]:
    """The files by path, if every entry is safe."""
    entries: dict[str, ZipInfo] = {}
    seen = set()
    for entry in archive.infolist():
        spelt = entry.orig_filename.replace("\\", "/")
        path = "/".join(part for part in spelt.split("/") if part not in ("", "."))
        cause = _danger(entry, spelt)
        if path.lower() in seen:
            cause = N_("The zip has %(file)s twice.")
        if cause:
            raise Refusal(422, "unsafe-archive", cause, file=shown(spelt))
        if not spelt.endswith("/"):
            seen.add(path.lower())
            entries[path] = entry
    unpacked_bytes = sum(entry.file_size for entry in entries.values())
    if len(entries) > MAX_ARCHIVE_FILES or unpacked_bytes > MAX_UNPACKED_BYTES:
        raise _too_large()
    return entries


def _danger(entry: ZipInfo, path: str) -> str | None:
    if re.match(r"/|[A-Za-z]:", path) or ".." in path.split("/") or "\0" in path:
        return N_("The zip has a path that leads out of its folder: %(file)s")
    if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return N_("%(file)s is a link or a device. Put the file itself in the zip.")
    if entry.flag_bits & _ENCRYPTED:
        return N_("%(file)s is encrypted. Make the zip without a password.")
    # For any other method, zipfile puts no bound on what one read unpacks.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return N_("%(file)s is compressed in an unusual way. Make the zip with Deflate.")
    return None


def _root(entries: Mapping[str, ZipInfo]) -> str:
    """The path up to exercise.toml."""
    found = (re.fullmatch(r"(.*/|)exercise\.toml", path, re.IGNORECASE) for path in entries)
    roots = [match[1] for match in found if match and not is_clutter(match[0])]
    if len(roots) != 1:
        message = N_("A zip must hold one exercise.toml, and this one has %(count)s.")
        raise Refusal(422, "not-one-exercise", message, count=len(roots))
    return roots[0]


def _text(archive: ZipFile, name: str, entry: ZipInfo) -> str:
    with archive.open(entry) as file:
        # No more is unpacked than the header claims. If that was a lie, the checksum fails.
        content = file.read(entry.file_size + 1)
    try:
        return decode(content)
    except ValueError as error:
        raise folder.not_text(name) from error


def _would_be_ignored(names: list[str]) -> Refusal:
    message = N_(
        "These files would be ignored: %(files)s. Only .py, .md and .toml files are read, beside "
        "exercise.toml or one folder below it. Rename, move or remove them. Data goes in "
        "checks.py, and pictures are drawn in figures.py."
    )
    listed = ", ".join(map(shown, names[:MAX_LISTED])) + ", …" * (len(names) > MAX_LISTED)
    return Refusal(422, "ignored-files", message, files=listed)


def _too_large() -> Refusal:
    limits = {"mib": MAX_ARCHIVE_BYTES >> 20, "unpacked": MAX_UNPACKED_BYTES >> 20}
    return Refusal(
        413, "archive-too-large", _TOO_LARGE, headers=None, files=MAX_ARCHIVE_FILES, **limits
    )
