"""Words as they are compared."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Without case or accents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", folded(text))


def name_key(name: str) -> str:
    """The same for "Zoë O'Neill" and "ONeill, Zoe"."""
    return " ".join(sorted(re.sub("['\u2019.]", "", folded(name)).replace(",", " ").replace("-", " ").split()))
