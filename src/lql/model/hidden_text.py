"""Text that an agent would read and a person would not see: invisible characters, and HTML comments.

They are shown as marks, `⟦U+202E⟧` and `⟦hidden⟧<!-- ... -->`. An edit that sends a mark back keeps what it stood for.
"""

import re

COMMENT_MARK = "⟦hidden⟧"
_INVISIBLE = (
    r"[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    r"\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_SHAPING = (
    # One selector or joiner is how emoji, Persian and Indic scripts are spelt. So are keycaps, and three flags.
    rf"(?<=[^\x00-\xa0])(?<!{_INVISIBLE})(?:[\ufe0e\ufe0f]?[\u200c\u200d](?![\x21-\x7e])|[\ufe0e\ufe0f])"
    r"|(?<=[\d#*])\ufe0f(?=\u20e3)"
    r"|(?<=\U0001f3f4)\U000e0067\U000e0062"
    r"(?:\U000e0065\U000e006e\U000e0067|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f"
)
_HIDDEN = rf"(?={_INVISIBLE})(?:(?P<shaping>{_SHAPING})|{_INVISIBLE})"
_MARK = r"⟦(?:U\+(?P<code>[0-9A-F]{4,5})|hidden)⟧"


def characters_marked(text: str) -> str:
    """A text that looks like a mark gets its bracket marked, so that `unmarked` always gives the text back."""
    if text.isascii():
        return text
    text = re.sub(_MARK, lambda found: _mark("⟦") + found[0][1:], text)
    return re.sub(_HIDDEN, lambda found: found["shaping"] or _mark(found[0]), text)


def marked(text: str) -> str:
    """In code, a comment is seen by everyone."""
    text = characters_marked(text)
    if "<!--" not in text:
        return text
    from lql.model.sections import CODE_SPAN, FENCED_CODE

    pattern = rf"{FENCED_CODE}|{CODE_SPAN}|(?<!\\)(?P<comment><!--)"
    return re.sub(pattern, lambda found: COMMENT_MARK * bool(found["comment"]) + found[0], text, flags=re.MULTILINE)


def json_escaped(document: str) -> str:
    """JSON has its own way to show a character, which leaves the value as it is."""
    import json

    if document.isascii():
        return document
    return re.sub(_HIDDEN, lambda found: found["shaping"] or json.dumps(found[0])[1:-1], document)


def unmarked(text: str) -> str:
    """The inverse of `characters_marked`."""
    return re.sub(_MARK, _meaning, text) if "⟦" in text else text


def restored(edited: str, stored: str) -> str:
    """Turn back the marks that were shown for the `stored` text. Any other is a quotation, which must hide nothing."""
    if "⟦" not in edited:
        return edited
    shown = {found[0] for found in re.finditer(_MARK, marked(stored))}
    # A text that has the character itself was not read with marks, so a mark in it is text.
    shown -= {_mark(character) for character in re.findall(_INVISIBLE, re.sub(_SHAPING, "", edited))}
    return re.sub(_MARK, lambda found: _meaning(found) if found[0] in shown else found[0], edited)


def _mark(character: str) -> str:
    return f"⟦U+{ord(character):04X}⟧"


def _meaning(mark: re.Match[str]) -> str:
    character = chr(int(mark["code"], 16)) if mark["code"] else ""
    return character if re.fullmatch(f"{_INVISIBLE}|⟦|", character) else mark[0]
