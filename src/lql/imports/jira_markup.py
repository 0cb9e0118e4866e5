"""Jira's wiki markup as Markdown. A colour is dropped, and an attachment or a person is named in code."""

import re
from collections.abc import Mapping

_CODE = r"(?s)\{(code|noformat)(?::([^}\n]*))?\}\n?(.*?)\n?\{\1\}"
_MENTION = r"\[~(?:accountid:)?(?P<person>[^\]\[`\n]{1,200})\]"
_INLINE = (
    r"\{\{(?P<code>[^\n]{1,500}?)\}\}(?!\})"
    r"|(?P<mark>\{[*_-]\})(?P<marked>[^\n]{1,500}?)(?P=mark)"
    r"|\[(?:(?P<text>[^\]\[|\n]*)\|)?(?P<url>(?:https?://|mailto:)[^\]\[|\s]+)(?:\|[\w-]+)?\]"
    rf"|{_MENTION}|(?P<colour>\{{color(?::[^}}\n]*)?\}})|\[\^(?P<attached>[^\]\[`\n]+\.\w+)\]"
    r"|(?<!\w)!(?P<image>https?://[^\s!|]+|[^\s!|`][^!|`\n]{0,200}\.[A-Za-z]\w{1,4})(?:\|[^!\n]*)?!(?!\w)"
    r"|(?<![^\s(}])-(?!\w )(?P<struck>[^\s|-](?:(?:(?! -).){0,300}?[^\s-])??)-(?![^\s.,;:!?){])"
    r"|https?://(?:(?!\{color)\S)+"
    r"|(?<![\w*\\])\*(?P<bold>[^\s*](?:[^*\n]*[^\s*])?)\*(?![\w*])"
    r"|\\[*_~]|`[^`\n]+`|(?<!\w)_[^\s_](?:[^_*<~\n]*[^\s_])?_(?!\w)|(?<=[^\W_])_+(?=[^\W_])"  # alike in both
    r"|(?P<literal>[*_`]|(?<!\[)~|<(?=[A-Za-z/!])|(?<=\])\()"
)
_MARKS = {"{*}": "**", "{_}": "*", "{-}": "~~"}
"""Jira Cloud puts a mark in braces where it touches other characters."""
_BLOCKS = (r">", r"\s*(-|\d+\.) ", r"\s*\|")


def as_markdown(text: str) -> str:
    parts, at = [], 0
    for block in re.finditer(_CODE, text):
        language = block[2] if block[2] and block[2].isalnum() else ""
        parts += [_prose(text[at : block.start()]), fenced(block[3], language)]
        at = block.end()
    return "\n\n".join(filter(None, [*parts, _prose(text[at:])]))


def with_names(text: str, people: Mapping[str, str]) -> str:
    """Put its owner's name for each account that the markup mentions."""
    return re.sub(_MENTION, lambda found: f"[~{people[found[1]]}]" if found[1] in people else found[0], text)


def without_mentions(markdown: str) -> str:
    """For comparing texts, since one export may know a name and the next only the account."""
    return re.sub(r"`@[^`\n]+`", "", markdown)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code}\n{fence}"


def _prose(text: str) -> str:
    parts = [_lines(part) for part in re.split(r"(?s)\{quote\}(.*?)\{quote\}", text)]
    parts[1::2] = ["> " + quoted.replace("\n", "\n> ") for quoted in parts[1::2]]
    return "\n\n".join(filter(None, parts))


def _lines(text: str) -> str:
    """A blank line ends a quote, a list or a table, which in Markdown would take in the next line."""
    lines, above = [], None
    for line in map(_line, text.split("\n")):
        block = next((start for start in _BLOCKS if re.match(start, line)), None)
        lines += [""] * bool(above and block != above and line.strip() and line[0] != "\n") + [line]
        above = block
    return "\n".join(lines).strip()


def _line(line: str) -> str:
    start = ""
    if found := re.match(r"\s*h([1-6])\.\s+", line):
        start = "#" * int(found[1]) + " "
    elif found := re.match(r"\s*([*#]{1,6})\s+", line):
        markers = ["1. " if mark == "#" else "- " for mark in found[1]]
        start = " " * len("".join(markers[:-1])) + markers[-1]
    elif found := re.match(r"\s*bq\.\s+", line):
        start = "> "
    rest = re.sub(_INLINE, _inline, line[found.end() :] if found else line)
    if rest.startswith("||"):
        cells = rest.strip().strip("|").split("||")
        return f"\n|{'|'.join(cells)}|\n|{'---|' * len(cells)}"
    return "\n---" if rest.strip() == "----" else start + rest


def _inline(found: re.Match[str]) -> str:
    if found["literal"]:
        return "\\" + found["literal"]
    if found["colour"]:
        return ""
    if found["image"] and re.match("https?://", found["image"]):
        return f"![]({found['image']})"
    if found["code"]:
        return _code(found["code"])
    if found["mark"]:
        inner, mark = re.sub(_INLINE, _inline, found["marked"]), _MARKS[found["mark"]]
        return inner.replace(inner.strip(), mark + inner.strip() + mark, 1) if inner.strip() else inner
    if code := found["image"] or found["attached"] or (found["person"] and f"@{found['person']}"):
        return f"`{code}`"
    if found["struck"]:
        return f"~~{re.sub(_INLINE, _inline, found['struck'])}~~"
    if found["url"]:
        return f"[{found['text']}]({found['url']})" if found["text"] not in (None, "", found["url"]) else found["url"]
    return f"**{re.sub(_INLINE, _inline, found['bold'])}**" if found["bold"] else found[0]


def _code(text: str) -> str:
    """Without Jira Cloud's padding of `{}`, colours, and the backslashes that escape markup."""
    text = re.sub(r"^\{\}(.+)\{\}$", r"\1", text)
    text = re.sub(r"\\([{}\[\]*_|!+^~?#-])|\{color(?::[^}]*)?\}", r"\1", text)
    ticks = "`" * max(len(run) + 1 for run in re.findall("`*", text))
    return f"{ticks} {text} {ticks}" if "`" in text else text and f"`{text}`"
