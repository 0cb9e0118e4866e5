"""Qualifiers in the text of a search: `cache team:ENG -label:Bug` is the word "cache" and two conditions."""

import re
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.conditions import operators
from lql.model.conditions.tree import Condition, Operator, Term, Written, all_of, any_of
from lql.model.fields import Field
from lql.model.kind import Kind

_WORD = r"""(?:"[^"]*"|\S)+"""
_SPECIAL_KEYS = ("is", "no", "has", "sort")
_EXCLUDED = r'"[^"]*"|(?<=\S )(?:NOT (?!NULL|FOUND|EXISTS)|-(?=["A-Z]|\w{4}))([A-Za-z]\w+|"[^"]+")(?!\S)'
_COMMENT_BODY = Field("comment", filter_key="comments.some.body")
"""Linear tests this one itself, as it does in a search, so that not every issue has to be read."""
_JOINTS = ("and", "or", "not")


class SearchText(NamedTuple):
    words: str
    qualifiers: Written | None


def is_condition_word(kind: Kind, word: str) -> bool:
    """Whether a bare word on a command line is a condition: `-label:x`, `updated:<2026-12-01`, `estimate>3`."""
    found = re.match(r"(?:not |[-!(] ?)*([A-Za-z_][\w.-]*)(?::\S| ?(?:[<>=~]|!=)| is | (?:not )?in ?\()", word, re.I)
    return bool(found and (found[1].lower() in _SPECIAL_KEYS or operators.field_named(kind, found[1])))


def split_search(kind: Kind, text: str) -> SearchText:
    """The words to look for, and the qualifiers among them. A word in double quotes is never a qualifier."""
    text = _with_exclusions(text)
    words = re.findall(_WORD, text) if ":" in text else []
    qualifiers = [word for word in words if _is_qualifier(kind, word)]
    places = [word for word in words if re.fullmatch(r"in:(title|body|description|comments?)(,\w+)*", word)]
    if not (qualifiers or places):
        return _with_alternatives(kind, text)
    from lql.model.conditions.parser import quote

    rest = [word for word in words if word not in qualifiers and word not in places]
    if all(word.lower() in _JOINTS for word in rest) or (qualifiers and {"OR", "NOT"} & set(rest)):
        # Taking the qualifiers out from between these would change what they say.
        return SearchText("", _parsed(kind, [word for word in words if word not in places]))
    rest = [word for word in rest if word != "AND"]
    if places == ["in:title"]:
        qualifiers, rest = [*qualifiers, *("title:" + quote(word.strip('"')) for word in rest)], []
    return SearchText(" ".join(rest), _parsed(kind, qualifiers) if qualifiers else None)


def _parsed(kind: Kind, qualifiers: list[str]) -> Written:
    from lql.model.conditions.parser import parse_condition

    anywhere = (re.sub(r"^-text:(.+)", r"not (text contains \1 or comments contains \1)", each) for each in qualifiers)
    try:
        return parse_condition(kind, " ".join(anywhere))
    except LqlError as error:
        error.hint = "Correct the qualifier, or to search for it as it is, put it in double quotes: '\"state:x\"'"
        raise


def _with_alternatives(kind: Kind, text: str) -> SearchText:
    """Linear's search would look for the word OR, so `SAML OR PDF` becomes a condition on the texts."""
    alternatives = [_phrases(part) for part in re.split(r"(?<=\S) +OR +(?=\S)", text)]
    if len(alternatives) < 2 or not all(alternatives) or text.count('"') % 2 or re.search(r'^"[^"]* OR [^"]*"', text):
        return SearchText(re.sub(r'("[^"]*")|(?<=\S) +AND(?= +\S)', r"\1", text), None)
    from lql.model.conditions.parser import parse_condition, quote

    if re.search(r"\([^)]* OR | AND ", re.sub(r'"[^"]*"', "", text)):
        raise _mixed(text)

    def found(phrase: str) -> Condition:
        in_texts = parse_condition(kind, f"text contains {quote(phrase)}").condition
        return any_of([in_texts, Term(_COMMENT_BODY, Operator.CONTAINS, (phrase,))])

    said = " or ".join(" and ".join(map(quote, phrases)) for phrases in alternatives)
    anywhere = any_of(all_of(map(found, phrases)) for phrases in alternatives)
    return SearchText("", Written(f"the text or a comment has {said}", anywhere))


def _phrases(text: str) -> list[str]:
    """Each word, or what is in double quotes."""
    return [phrase for word in re.findall(_WORD, text) if (phrase := word.strip('" '))]


def _mixed(text: str) -> LqlError:
    from shlex import join

    from lql.model.conditions.parser import quote

    parts = filter(None, map(str.strip, re.split(r"([()]|\bAND\b|\bOR\b)", text)))
    terms = (
        part.lower()
        if part in ("(", ")", "AND", "OR")
        else " and ".join(f"text contains {quote(phrase)}" for phrase in _phrases(part))
        for part in parts
    )
    hint = join(["lql", "list", "--state", "all", "--where", " ".join(terms)])
    return LqlError(Fault.CONFLICTING_ARGUMENTS, "A search takes OR only alone, with no AND or brackets.", hint=hint)


def _with_exclusions(text: str) -> str:
    """Spell `export -CSV` and `export NOT CSV` as qualifiers. `rm -rf`, `NOT NULL` and what is in quotes stay text."""
    return re.sub(_EXCLUDED, lambda found: f"-text:{found[1]}" if found[1] else found[0], text)


def _is_qualifier(kind: Kind, word: str) -> bool:
    """Only the fields that people filter by count, so that `key:value` and `http://...` stay text."""
    if not (found := re.match(r"[-(]*([A-Za-z_][\w.-]*):[^:/]", word)):
        return False
    if word.startswith("-text:"):
        return True
    field = operators.field_named(kind, found[1])
    return found[1].lower() in _SPECIAL_KEYS or bool(
        field and (field.filters or field.filter_key or field.is_date) and field is not kind.label
    )
