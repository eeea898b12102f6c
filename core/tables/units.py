"""Units, in headers and beside numbers."""

import re
import unicodedata

_SYMBOL = (
    r"[nμumcdhkKMG]?(?:m|g|s|Pa|N|J|Wh?|Hz|V|A|[lL]|mol|bar|rad|Nm|t)|K|h|hrs?|min|sec|d|°[CF]?|deg[CF]?|[CF]|cc|cP"
    r"|(?i:rpm|rps|rev|ppm|ppb|psi|atm|tph|amps?|kg|mg|mm|hz|[kmg]pa|in|ft|lbs?|oz|dB|mesh|microns?|degrees?"
    r"|seconds?|minutes?|hours?|days?|percent|grams?|tonnes?)|(?:wt|vol|mass)?\.? ?%(?: ?w/w| ?v/v)?|‰"
)
_POWER = rf"(?:{_SYMBOL})(?:\^?[-−]?\d)?"
_UNIT = re.compile(rf"(?:1/)?{_POWER}(?:(?: ?[/·*] ?|[. ]){_POWER})*")
_BRACKETED = re.compile(r"(.*?)\s*(?:[\[【]([^\[\]]*)[\]】]|[(（]([^()]*)[)）])")
_INDICES = re.compile(r"(?:[a-zA-Z] ?[,;] ?)?[<>]?\d[\d.,;\-– ]*%?")
_QUANTITY = re.compile(r"[<>]?\d[\d.,\-–]* ?(.+)")
_SEPARATOR = re.compile(r" ?/ ?|, | in | ")


def canonical(unit: str) -> str:
    """One spelling for m³, m^3 and m3, or for µm and um. Case stays, since mPa is not MPa."""
    plain = "".join(unicodedata.normalize("NFKC", unit.replace("º", "°").replace("◦", "°")).split())
    return re.sub(r"deg(?:rees?)?", "°", plain.replace("^", "").replace("μ", "u"))


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text.replace("º", "°").replace("◦", "°"))))


def unbracketed(text: str) -> str:
    match = _BRACKETED.fullmatch(text)
    return (match[2] or match[3] or "").strip() if match and not match[1] else text


def _belongs_to_name(bracketed: str, square: bool) -> bool:
    """As in 'd (0.5)', 'D[4,3]', 'c_stress[2]' or 'hardness (24h)'. The unit in '[1000 kg]' is scaled."""
    quantity = None if square else _QUANTITY.fullmatch(bracketed)
    return bool(_INDICES.fullmatch(bracketed) or (quantity and is_unit(quantity[1])))


def split_header(header: str) -> tuple[str, str]:
    """The name and unit in 'size [mm]', 'size (mm)', 'size/mm', 'size, mm' or 'flow kg/h'."""
    if (match := _BRACKETED.fullmatch(header)) and match[1]:
        name, square = match[1], match[2] is not None
        unit = (match[2] if square else match[3]).strip()
        apart = header[len(name)] == " "
        if _belongs_to_name(unit, square) and not (square and apart and unit == "1"):
            return header, ""
        one_word = unit and " " not in unit and apart
        if square or (not name.endswith("-") and (one_word or is_unit(re.split(r"[ ,]", unit)[0]))):
            symbol = unit.partition(", ")[0]
            return name, "" if unit in ("-", "–") else symbol if is_unit(symbol) else unit
    for separator in _SEPARATOR.finditer(header):
        name, unit = header[: separator.start()], header[separator.end() :]
        # After a mere space, the A of "factor A" is no ampere.
        if len(name) > 1 and is_unit(unit) and (separator[0] != " " or re.search(r"[/%°]", unit)):
            return name, unit
    return header, ""
