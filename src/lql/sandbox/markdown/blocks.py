"""The rewrites of whole lines: lists, tables, code blocks, collapsibles and blank lines."""

import re

from lql.sandbox.markdown.inline import rewrite_inline

_FENCE = re.compile(r"\s*(?:(?:[-+*]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})")
_ITEM = re.compile(r"(?P<indent>\s*)(?:[-+*]|(?P<number>\d{1,9})[.)]) +(?P<box>\[[ xX]\](?: +|$))?")
_RULE = re.compile(r"\s*([-*_])(?: *\1){2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]+\]:", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_CODE_INDENT = re.compile(r"    |\t")
_BOLD_OVER_TWO_LINES = re.compile(r"(?<!\S)\*\*(\w[\w ,'-]*\w)\n(\w[\w ,'-]*\w)\*\*")


def reserialise(text: str) -> str:
    lines = re.split(r"\r\n?|\n", text)
    return _Rewriter(lines, keep_brackets=bool(_DEFINITION.search(text))).run()


class _Rewriter:
    """Reads the lines of one text in order. `keep_brackets` is for a text that may have reference links."""

    def __init__(self, lines: list[str], *, keep_brackets: bool) -> None:
        self._unread = lines[::-1]
        self._keep_brackets = keep_brackets
        self._out: list[str] = []
        self._item_indent = 0
        """Where the text of the current list item starts; 0 outside a list."""
        self._last_numbers: dict[int, int] = {}
        """The last number of each open ordered list, by its indent."""

    def run(self) -> str:
        while self._unread:
            self._block(self._unread.pop().rstrip())
        return "\n".join(self._out).rstrip()

    @property
    def _follows_text(self) -> bool:
        return bool(self._out and self._out[-1])

    def _block(self, line: str) -> None:
        if opening := _FENCE.match(line):
            self._fenced_code(line, opening[1])
        elif not line:
            self._end_paragraph()
        elif _RULE.fullmatch(line) or _DEFINITION.match(line):
            self._out.append(line)
        elif _CODE_INDENT.match(line) and not self._item_indent and not self._follows_text:
            self._indented_code(line)
        elif line.startswith("|") and self._unread and _TABLE_RULE.fullmatch(self._unread[-1]):
            self._table(line)
        elif item := _ITEM.match(line):
            self._item(item, line[item.end() :])
        else:
            self._text(re.sub(r"^>>>(?= |$)", "+++", line))

    def _end_paragraph(self) -> None:
        if self._follows_text:
            self._out.append("")

    def _fenced_code(self, opening: str, fence: str) -> None:
        self._out.append(opening)
        while self._unread:
            self._out.append(line := self._unread.pop())
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                return

    def _indented_code(self, first: str) -> None:
        code = [first]
        while self._unread and (_CODE_INDENT.match(self._unread[-1]) or not self._unread[-1].strip()):
            code.append(self._unread.pop())
        while not code[-1].strip():
            self._unread.append(code.pop())
        fence = "`" * max(3, *(len(ticks) + 1 for line in code for ticks in re.findall("`*", line)))
        self._out += [fence, *(_CODE_INDENT.sub("", line, count=1) for line in code), fence]

    def _table(self, header: str) -> None:
        """Write the rows with the header's number of cells. An escaped pipe comes out bare, which splits its cell."""
        self._unread.pop()
        width = len(_cells(header))
        self._out += [self._row(header, width), "|" + " -- |" * width]
        while self._unread and self._unread[-1].startswith("|"):
            self._out.append(self._row(self._unread.pop(), width))

    def _row(self, line: str, width: int) -> str:
        cells = (rewrite_inline(cell, self._keep_brackets) for cell in (_cells(line) + [""] * width)[:width])
        return "| " + re.sub(r"<br ?/?>", "&#10;", " | ".join(cells)).replace(r"\|", "|") + " |"

    def _item(self, item: re.Match[str], text: str) -> None:
        indent = len(item["indent"])
        self._last_numbers = {depth: number for depth, number in self._last_numbers.items() if depth <= indent}
        last = self._last_numbers.pop(indent, None)
        if not item["number"]:
            marker = "-" if item["box"] and item[0][indent] != "*" else "*"
        elif last is None and self._follows_text and int(item["number"]) != 1:
            # Only a list that starts at 1 can interrupt a paragraph, so this is a wrapped line.
            wrapped = " " * self._item_indent + item["number"] + "\\" + item[0][item.end("number") :]
            self._out.append(wrapped + self._paragraph(text))
            return
        else:
            self._last_numbers[indent] = int(item["number"]) if last is None else last + 1
            marker = f"{self._last_numbers[indent]}."
        if not self._item_indent:
            self._end_paragraph()
        self._item_indent = indent + len(marker) + 1
        box = (item["box"] or "").upper()
        self._out.append(f"{item['indent']}{marker} {box}{self._paragraph(text)}")

    def _text(self, line: str) -> None:
        if not line[0].isspace() and not self._follows_text:
            self._item_indent, self._last_numbers = 0, {}
        self._out.append(self._paragraph(line))

    def _paragraph(self, first: str) -> str:
        """Rewrite a line together with those that continue it, since emphasis, links and code may span them."""
        lines = [first]
        while self._unread and not _starts_block(self._unread[-1].rstrip()):
            lines.append(self._unread.pop().rstrip())
        text = _BOLD_OVER_TWO_LINES.sub(r"**\1**\n**\2**", "\n".join(lines))
        return rewrite_inline(text, self._keep_brackets)


def _starts_block(line: str) -> bool:
    patterns = (_FENCE.match, _ITEM.match, _RULE.fullmatch, _DEFINITION.match)
    return not line or line.startswith(("|", "#", ">")) or any(matches(line) for matches in patterns)


def _cells(row: str) -> list[str]:
    cells = [cell.strip() for cell in _CELL_BORDER.split(row.strip())][1:]
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells
