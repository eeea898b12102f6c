"""From bytes to text."""

import locale
import re
import sys

from core.errors import InputError

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
"""The one that Excel saves in on this computer. A table has too few letters to tell one code page from another."""


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding: the one given, or else Unicode or this computer's code page."""
    import chardet

    used = (
        encoding
        or chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=(*UNICODE, CODE_PAGE),
            no_match_encoding=CODE_PAGE,
            compat_names=False,
        )["encoding"]
    )
    if not used:
        raise InputError(f"{name} is not a table: it is neither a workbook nor plain text.")
    try:
        return data.decode(used), used
    except (LookupError, UnicodeError):
        raise InputError(
            f"{name} is not text in the encoding '{used}'. Choose its encoding, or save it as 'CSV UTF-8'."
        ) from None


def code_page_note(text: str, name: str, encoding: str) -> str:
    """What to say where a code page was assumed. It shows a word, so that a wrong one can be seen."""
    if encoding in UNICODE or text.isascii():
        return ""
    at = next(re.finditer(r"[^\0-\x7f]", text)).start()
    word = max(re.findall(r"[^\s,;|\"]*[^\0-\x7f][^\s,;|\"]*", text[max(0, at - 20) : at + 40]), key=len)
    return (
        f"{name} does not state its encoding. In this computer's, {encoding}, it holds '{word}'. "
        "If that is wrong, choose its encoding, or save it as 'CSV UTF-8'."
    )
