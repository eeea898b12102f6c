"""How a text table separates its cells and marks its decimals. Excel misreads any notation but its own."""

import locale
import sys
from dataclasses import dataclass
from functools import cache

from core.tables.table import Table


@dataclass(frozen=True)
class Notation:
    delimiter: str = ","
    decimal: str = "."


def notation_of(table: Table | None) -> Notation:
    """As the table came. The system's for a workbook, or where there is no table."""
    if table is None or not table.detected.delimiter:
        return system_notation()
    shown = table.options.decimal or table.detected.decimal == "," or _has_decimals(table)
    return completed(table.detected.delimiter, table.detected.decimal if shown else None)


def completed(delimiter: str, decimal: str | None) -> Notation:
    """For a text that shows its delimiter, but may hold only whole numbers."""
    if decimal is None:
        system = system_notation()
        decimal = system.decimal if delimiter == system.delimiter else {";": ",", ",": "."}.get(delimiter)
    return Notation(delimiter, decimal or system_notation().decimal)


def system_notation() -> Notation:
    """What a spreadsheet on this computer expects."""
    delimiter, decimal = _regional_settings()
    decimal = "," if decimal == "," else "."
    return Notation(delimiter if delimiter in (",", ";") and delimiter != decimal else csv_delimiter(decimal), decimal)


def csv_delimiter(decimal: str) -> str:
    return ";" if decimal == "," else ","


def _has_decimals(table: Table) -> bool:
    return any((column.numbers % 1 > 0).any() for column in table.columns if column.kind != "date")


@cache
def _regional_settings() -> tuple[str, str]:
    """The list separator, which only Windows has, and the decimal mark."""
    if sys.platform == "win32":
        import ctypes

        def setting(kind: int) -> str:
            text = ctypes.create_unicode_buffer(8)
            ctypes.windll.kernel32.GetLocaleInfoEx(None, kind, text, len(text))
            return text.value

        return setting(0x0C), setting(0x0E)  # LOCALE_SLIST and LOCALE_SDECIMAL
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "")
        return "", str(locale.localeconv()["decimal_point"])
    except locale.Error:  # the environment names a locale that is not installed
        return "", "."
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
