"""Jira's wiki markup as Markdown. What has no equal stays as it is, and an attachment or a person is named in code."""

import re
from collections.abc import Mapping

from lql.model.words import excerpt

_CODE = r"(?s:\{(?P<macro>code|noformat)(?::(?P<options>[^}\n]*))?\}\n?(?P<block>.*?)\n?\{(?P=macro)\})"
_ROW = r"(?m:^[ \t]*\|(?:(?>(?s:\{code.*?\{code\}|\{noformat.*?\{noformat\})|.|\n(?![ \t]*[\n|]))*?\|[ \t]*$|.+))"
"""A row goes on over the next lines until one ends in a pipe."""
_TABLE = rf"(?P<table>{_ROW}(?:\n{_ROW})*+)"
_UNCONVERTED = r"\{(?:panel|expand|anchor|info|note|tip|warning|status)\b|\^[^\s^]+\^|~[^\s~/]+~|(?<!\S)\+\w[^+\n]*\+"
PLAIN_COLOURS = r"(?i)black|inherit|windowtext|#(?:000|000000|333|333333|172b4d)|rgba?\(0, ?0, ?0\b.*"
"""Those that an editor gives to ordinary text."""
_MENTION = r"\[~(?:accountid:)?(?P<person>[^\]\[`\n]{1,200})\]"
_BACKSLASH = r"""\\\\(?=\S)|(?<!\\)\\(?=["$%&'(),./:;<=>@`]|$)"""
"""Those that Markdown would take for an escape. In Jira, one is that only before a character of its own markup."""
_INLINE = (
    r"\{\{(?P<code>[^\n]{1,500}?)\}\}(?!\})"
    r"|(?P<mark>\{[*_-]\})(?P<marked>[^\n]{1,500}?)(?P=mark)"
    r"|\[(?:(?P<text>[^\]\[|\n]*)\|)?(?P<url>(?:https?://|mailto:)[^\]\[|\s]+)(?:\|[\w-]+)?\]"
    rf"|{_MENTION}|(?P<colour>\{{color(?::[^}}\n]*)?\}})|\[\^(?P<attached>[^\]\[`\n]+\.\w+)\]"
    r"|(?<!\w)!(?P<image>https?://[^\s!|]+|[^\s!|`][^!|`\n]{0,200}\.[A-Za-z]\w{1,4})(?P<shown>\|[^!\n]*)?!(?!\w)"
    r"|(?<![^\s(}])-(?!\w )(?P<struck>[^\s|-](?:(?:(?! -).){0,300}?[^\s-])??)-(?![^\s.,;:!?){])"
    r"|https?://(?:(?!\{color)\S)+"
    r"|(?<![\w*\\])\*(?P<bold>[^\s*](?:[^*\n]*[^\s*])?)\*(?![\w*])"
    r"|\\[*_~]|`[^`\n]+`|(?<=[^\W_])_+(?=[^\W_])"  # alike in both
    r"|(?P<italic>(?<!\w)_[^\s_](?:[^_*<~\n]*[^\s_])?_(?!\w))"
    rf"|(?P<literal>[*_`]|{_BACKSLASH}|(?<!\[)~|<(?=[A-Za-z/!])|(?<=\])\()"
)
_MARKS = {"{*}": "**", "{_}": "*", "{-}": "~~"}
"""Jira Cloud puts a mark in braces where it touches other characters."""
_BLOCKS = (r">", r"\s*(-|\d+\.) ")


def as_markdown(text: str) -> str:
    parts, at = [], 0
    for block in re.finditer(f"{_TABLE}|{_CODE}", text):
        if block["table"] and not re.search(_CODE, block[0]):
            continue
        options = (block["options"] or "").split("|")
        language = next((each for each in options if re.fullmatch(r"[\w+#]+", each.removeprefix("language="))), "")
        parts += [_prose(text[at : block.start()]), *(_code(each) for each in options if each.startswith("title="))]
        parts.append(fenced(block["table"] or block["block"], language.removeprefix("language=")))
        at = block.end()
    return "\n\n".join(filter(None, [*parts, _prose(text[at:])]))


def unconverted(text: str) -> list[str]:
    """The markup that `as_markdown` leaves as it was written."""
    found = re.finditer(rf"{_TABLE}|{_CODE}", text)
    tables = ["a table with code in a cell" for each in found if each["table"] and re.search(_CODE, each[0])]
    marks = re.findall(_UNCONVERTED, re.sub(rf"{_CODE}|\{{\{{.*?\}}\}}|https?://\S+", "", text))
    return [*tables, *(f"{mark}}}" if mark[0] == "{" else mark[0] for mark in marks)]


def coloured(text: str) -> list[tuple[str, str]]:
    """Each colour with the start of its text, since `as_markdown` drops it."""
    found = re.findall(r"(?s)\{color:([#\w]+)\}(.{1,2000}?)\{color\}", re.sub(_CODE, "", text))
    return [(colour, excerpt(_prose(said), 100)) for colour, said in found if not re.fullmatch(PLAIN_COLOURS, colour)]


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
    parts = [_blocks(part) for part in re.split(r"(?s)\{quote\}(.*?)\{quote\}", text)]
    parts[1::2] = ["> " + quoted.replace("\n", "\n> ") for quoted in parts[1::2]]
    return "\n\n".join(filter(None, parts))


def _blocks(text: str) -> str:
    parts = re.split(_TABLE, text)
    return "\n\n".join(filter(None, (_table(part) if at % 2 else _lines(part) for at, part in enumerate(parts))))


def _table(text: str) -> str:
    """Markdown has one row of headings, which it cannot do without. Any other heading is set in bold."""
    rows = []
    for row in re.findall(_ROW, text):
        pieces = re.findall(r"(\|\|?)((?:\\.|\{\{.*?\}\}|\[[^\]\[\n]*\]|![^\s!|]+\.\w+\|[^!\n|]*!|[^|])*)", row.strip())
        rows.append([(bar == "||", _cell(cell)) for bar, cell in pieces if cell])
    rows = [row for row in rows if not all(re.fullmatch(r"\\?:?-{3,}:?", cell) for _, cell in row)]
    if not rows:
        return text
    width = max(map(len, rows))
    head = [cell for _, cell in rows.pop(0)] if all(is_heading for is_heading, _ in rows[0]) else []
    body = [[_bold(cell) if is_heading else cell for is_heading, cell in row] for row in rows]
    lines = ([*cells, *[" "] * (width - len(cells))] for cells in (head, ["---"] * width, *body))
    return "\n".join(f"|{'|'.join(cells)}|" for cells in lines)


def _bold(cell: str) -> str:
    return f"**{cell}**" if cell.strip() and "**" not in cell else cell


def _cell(text: str) -> str:
    lines = (_line(line).strip() for line in re.split(r"\n|\\\\(?!\w)", text.strip()))
    return re.sub(r"(?<!\\)\|", r"\\|", "<br>".join(lines)) or " "


def _lines(text: str) -> str:
    """A blank line ends a quote or a list, which in Markdown would take in the next line."""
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
    if rest.strip() != "----":  # these start a block in Markdown only
        rest = re.sub(r"^(\s*)(?=>|\+ |=+\s*$|--+\s*$)", r"\1\\", rest)
    return "\n---" if rest.strip() == "----" else start + rest


def _image(name: str, attributes: str) -> str:
    """An attachment is not copied, so it is only named. Its alt text is that name, unless someone typed one."""
    said = re.search(r'[|,]\s*alt=(?:"([^"]*)"|([^,]*))', attributes)
    alt = (said[1] or said[2] or "").strip() if said else ""
    text = re.sub(r"[\\`*_~<\[\]]", r"\\\g<0>", alt) if alt != name else ""
    return f"![{text}]({name})" if re.match("https?://", name) else f"`{name}`" + f" ({text})" * bool(text)


def _inline(found: re.Match[str]) -> str:
    if found["literal"]:
        return "".join("\\" + char for char in found["literal"])
    if found["colour"]:
        return ""
    if found["image"]:
        return _image(found["image"], found["shown"] or "")
    if found["code"]:
        return _code(found["code"])
    if found["mark"]:
        inner, mark = re.sub(_INLINE, _inline, found["marked"]), _MARKS[found["mark"]]
        return inner.replace(inner.strip(), mark + inner.strip() + mark, 1) if inner.strip() else inner
    if code := found["attached"] or (found["person"] and f"@{found['person']}"):
        return f"`{code}`"
    if found["struck"]:
        return f"~~{re.sub(_INLINE, _inline, found['struck'])}~~"
    text = re.sub(_BACKSLASH, r"\g<0>\g<0>", found["italic"] or found["text"] or "")
    if found["url"]:
        return f"[{text}]({found['url']})" if text not in ("", found["url"]) else found["url"]
    return f"**{re.sub(_INLINE, _inline, found['bold'])}**" if found["bold"] else text or found[0]


def _code(text: str) -> str:
    """Without Jira Cloud's padding of `{}`, colours, and the backslashes that escape markup."""
    text = re.sub(r"^\{\}(.+)\{\}$", r"\1", text)
    text = re.sub(r"\\([{}\[\]*_|!+^~?#-])|\{color(?::[^}]*)?\}", r"\1", text)
    ticks = "`" * max(len(run) + 1 for run in re.findall("`*", text))
    return f"{ticks} {text} {ticks}" if "`" in text else text and f"`{text}`"
