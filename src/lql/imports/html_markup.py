"""HTML as Markdown. Only what is listed here is converted; anything else is kept as it was written.

An unknown tag or a table that Markdown cannot hold is set as code in its place. For an unknown attribute, the whole
of the HTML follows its Markdown.
"""

import re
from collections.abc import Iterator
from html import escape
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from lql.imports.jira_markup import PLAIN_COLOURS, fenced

_TAGS = (
    "a|b|blockquote|br|code|del|div|em|font|h[1-6]|hr|i|img|kbd|li|ol|p|pre|s|span|strike|strong|ul|o:p|label|"
    "table|tbody|td|tfoot|th|thead|tr|colgroup|col"
)
_ATTRIBUTES = (
    "href|src|alt|start|checked|disabled|id|class|style|dir|lang|rel|target|role|aria-.*|data-.*|"
    "width|height|v?align|border|cell(padding|spacing)|face|size|scope|(row|col)span"
)
_STYLES = (
    "(font|margin|padding|border|box|m(in|ax)|mso|-webkit|overflow|word|letter|line|outline)(-.*)?|width|height|"
    "cursor|float|orphans|widows|text-(align|indent)|display:(?!none).*|text-decoration(-line)?:(none|line-through)|"
    r"white-space:(normal|nowrap)|background(-color)?:(white|transparent|#fff(fff)?|rgba?\(255,255,255.*)"
)
_EMPHASIS = {"s": "s", "strike": "s", "del": "s", "b": "b", "strong": "b", "i": "i", "em": "i"}
_CHECKBOX = r"""<input\b[^<>]*type=["']?checkbox[^<>]*>"""
_PIECE = (
    r"(?is)(?P<table><table\b(?:(?!<table\b).)*?</table>|<table\b.*</table>)|<!--.*?-->"
    rf"|(?!{_CHECKBOX}|</?(?:{_TAGS})[\s/>])(?:<(?P<tag>[a-z][\w:-]*)[^<>]*>(?:[^<>]*</(?P=tag)>)?|</[a-z][^<>]*>)"
)
_TOO_MUCH_FOR_A_TABLE = r"""(?i)(?:row|col)span=["']?(?!1\b)|<(?:table|ul|ol|pre|blockquote|hr|caption)\b"""
_LINE_BREAK = "\0"
"""Stands for one in a cell, where the converter would put a space. No cell's text has it."""


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Tag, *_: object, **__: object) -> str:
        _mark_lines(el, "\n")
        return "\n\n{}\n\n".format(fenced(el.get_text().strip("\n")))

    def convert_input(self, el: Tag, *_: object, **__: object) -> str:
        """Markdown has a checkbox only at the start of a list's item."""
        item = el.find_parent("li")
        first = item and next(
            each for each in item.descendants if each is el or (isinstance(each, str) and each.strip())
        )
        marks = ("[ ] ", "[x] ") if first is el else ("☐ ", "☑ ")
        return marks[el.has_attr("checked")]


def as_markdown(html: str) -> tuple[str, list[str]]:
    """The Markdown, and what in it is kept as it was written."""
    kept: list[str] = []

    def as_code(found: re.Match[str]) -> str:
        if found["table"] and not re.search(_TOO_MUCH_FOR_A_TABLE, found[0][1:]):
            return "<" + re.sub(_PIECE, as_code, found[0][1:])
        kept.append("a table" if found["table"] else re.split(r"[\s>]", found[0].replace("</", "<"))[0] + ">")
        return ("<pre>{}</pre>" if found["table"] else "<code>{}</code>").format(escape(found[0]))

    soup = BeautifulSoup(re.sub(_PIECE, as_code, html.replace(_LINE_BREAK, "")), "html.parser")
    unknown = [name for tag in soup.find_all() for name in _unknown(tag)]
    for tag in soup.find_all():
        _respell(tag, soup)
    for cell in soup.find_all(("td", "th")):
        _mark_lines(cell, _LINE_BREAK)
    anywhere = [*{tag.name for tag in soup.find_all()}]
    text = _Converter(
        heading_style="ATX", bullets="-", escape_misc=True, table_infer_header=True, keep_inline_images_in=anywhere
    ).convert_soup(soup)
    text = re.sub(rf" *{_LINE_BREAK}[ {_LINE_BREAK}]*(\|)?", lambda end: " |" if end[1] else "<br>", text)
    text = re.sub(r"(?m)^([\s>]*(?:-|\d+\.) \[[ x]\]) +", r"\1 ", text.replace("\xa0", " "))
    return text + f"\n\n{fenced(html, 'html')}" * bool(unknown), [*kept, *unknown]


def _respell(tag: Tag, soup: BeautifulSoup) -> None:
    """Say the same in the way that the converter gets right."""
    mark = "s" if "line-through" in str(tag.get("style")).lower() else None
    if tag.name == "strike" or (tag.name in _EMPHASIS and tag.find(("div", "p", "li", "td"))):
        mark, tag.name = _EMPHASIS[tag.name], "span"  # in Markdown it cannot span blocks
    for text in tag.find_all(string=True) if mark else ():
        if mark and text.strip() and not text.find_parent(mark):
            (text.find_parent("code") or text).wrap(soup.new_tag(mark))
    if tag.name in ("ul", "ol") and (item := tag.find_previous_sibling("li")):  # as a browser's editor nests them
        item.append(tag)
    for name in {"href", "src"} & tag.attrs.keys():
        tag[name] = re.sub(r"[\s()|]", lambda sign: quote(sign[0]), str(tag[name]).strip())
    if tag.get("href") and not (tag.get_text().strip() or tag.find("img")):
        tag.string = str(tag["href"])


def _mark_lines(block: Tag, line_break: str) -> None:
    """Make text of the line breaks that its tags stand for."""
    for tag in block.find_all("br"):
        tag.replace_with(line_break)
    for tag in reversed(block.find_all(("div", "p"))):
        if not tag.get_text().endswith(line_break):
            tag.append(line_break)
        if isinstance(before := tag.previous_sibling, str) and before.strip() and not before.endswith(line_break):
            tag.insert(0, line_break)


def _unknown(tag: Tag) -> Iterator[str]:
    """What of it may carry meaning and would be lost. The colours within code are only its highlighting."""
    if tag.name == "input":
        return
    yield from (name for name in tag.attrs if not re.fullmatch(_ATTRIBUTES, name))
    is_struck = _EMPHASIS.get(tag.name) == "s" or "line-through" in str(tag.get("style")).lower()
    if (is_struck or tag.name in ("a", "img")) and tag.find_parent(("pre", "code", "kbd")):
        yield f"<{tag.name}> in code"
    if tag.name == "pre" or tag.find_parent("pre"):
        return
    for style in filter(None, "".join(str(tag.get("style", "")).lower().split()).split(";")):
        name, _, value = style.partition(":")
        is_plain = name == "color" and re.fullmatch(PLAIN_COLOURS, value)
        if not (is_plain or re.fullmatch(_STYLES, name) or re.fullmatch(_STYLES, style)):
            yield name
