"""The references of a methods paragraph as BibTeX."""

import re
import unicodedata
from collections.abc import Iterable

from dnml.report.latex import escaped
from dnml.version import __version__

_WORK = re.compile(r"(?P<author>.+?) \((?P<year>\d{4})\)\. (?P<title>.+?)(\.|(?<=\?)) (?P<venue>.+)\.")
_PAGES = r"(?P<pages>\d+(-\d+)?)"
_VENUES = {
    "incollection": rf"In (?P<editor>.+) \(eds?\.\), (?P<booktitle>.+), {_PAGES}",
    "article": rf"(?P<journal>.+) (?P<volume>\d+)(\((?P<number>\d+)\))?, {_PAGES}",
    "inproceedings": rf"(?P<booktitle>.+), {_PAGES}",
    "misc": r"(?P<howpublished>.+)",
}


def bibtex_of(references: Iterable[str]) -> str:
    """A reference reads "Name, A. and Other, B. (2010). Title. Journal 4, 3-34." Any other becomes a note."""
    software = {"key": "dnml", "title": "dnml: model selection by minimum description length"}
    entries = {"dnml": ("misc", software | {"note": f"Python package, version {__version__}"})}
    for reference in references:
        key, kind, fields = _parsed(reference)
        while entries.setdefault(key, (kind, fields)) != (kind, fields):
            key += "b"
    return "\n".join(_entry(key, kind, fields) for key, (kind, fields) in entries.items())


def _parsed(reference: str) -> tuple[str, str, dict[str, str]]:
    letters = re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", reference.partition(",")[0][:30].lower()))
    if not (work := _WORK.fullmatch(reference)):
        return letters, "misc", {"key": letters, "note": reference}
    kind, venue = next((kind, own) for kind, form in _VENUES.items() if (own := re.fullmatch(form, work["venue"])))
    authors = re.sub(r"(?<=\.), ", " and ", work["author"]).replace(" et al.", " and others")
    fields = {"author": authors, "title": work["title"], "year": work["year"]}
    return letters + work["year"], kind, fields | {name: text for name, text in venue.groupdict().items() if text}


def _entry(key: str, kind: str, fields: dict[str, str]) -> str:
    texts = {name: text.replace("-", "--") if name == "pages" else escaped(text) for name, text in fields.items()}
    if "title" in texts:
        # Braces keep the capitals of names and acronyms.
        texts["title"] = f"{{{texts['title']}}}"
    return f"@{kind}{{{key},\n" + "".join(f"  {name} = {{{text}}},\n" for name, text in texts.items()) + "}\n"
