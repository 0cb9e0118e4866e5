"""Rewrite Markdown the way Linear's editor re-serialises it. Rewriting the result changes nothing more."""

import re

_FENCE = re.compile(r"\s*(?:(?:[-+*]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})")
_ITEM = re.compile(r"(?P<indent>\s*)(?P<marker>[-+*]|\d+[.)]) +(?P<box>\[[ xX]\](?: +|$))?")
_RULE = re.compile(r"\s*([-*_])(?: *\1){2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*--)[\s|:-]+")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]+\]:", re.MULTILINE)
_INLINE = re.compile(
    r"""
      (?P<verbatim> \\. | (?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`) | <[^<>\s][^<>]*> | ~{2,} )
    | (?P<label> !?\[(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*\] ) \( (?P<target> (?:[^()]|\([^()]*\))* ) \)
    | \[ (?P<bracketed> [^\[\]\\`<]* ) \] (?!\()
    | (?<![\w/@.-]) (?:
          (?P<url> https?://[^\s<>()\[\]`\\|]*[\w/] )
        | (?P<email> [a-zA-Z0-9][\w.+-]*@[a-zA-Z0-9-]+(?:\.[a-zA-Z]{2,})+ ) (?![\w@-])
        | (?P<domain> (?:[a-z0-9][a-z0-9-]*\.)+(?:com|org|net|io) ) (?![\w/@-]|\.\w)
      )
    | (?<![\w*]) (?P<underscores>_{1,2}) (?P<stressed> [^\W_](?:[\w\ ,'-]{0,300}?[^\W_])?? ) (?P=underscores) (?![\w*])
    | ~
    """,
    re.VERBOSE,
)


def reserialise(text: str) -> str:
    keep_brackets = bool(_DEFINITION.search(text))  # They may be reference links.
    lines: list[str] = []
    fence = ""
    in_list = False
    for raw in re.split(r"\r\n?|\n", text):
        line = raw.rstrip()
        if fence:
            lines.append(raw)
            if line.lstrip().startswith(fence) and not line.lstrip().strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line):
            fence = opening[1]
            lines.append(line)
        elif not line:
            if lines and lines[-1]:
                lines.append("")
        elif _RULE.fullmatch(line) or _DEFINITION.match(line) or (not in_list and line.startswith(("    ", "\t"))):
            lines.append(line)
        elif _TABLE_RULE.fullmatch(line):
            lines.append(re.sub("-{3,}", "--", line))
        elif item := _ITEM.match(line):
            if not in_list and lines and lines[-1]:
                lines.append("")
            in_list = True
            marker = "*" if item["marker"] in "-+" else item["marker"]
            box = (item["box"] or "").upper()
            lines.append(f"{item['indent']}{marker} {box}{_inline(line[item.end() :], keep_brackets)}")
        else:
            in_list = in_list and (line[0].isspace() or bool(lines[-1]))
            lines.append(_inline(line, keep_brackets))
    return "\n".join(lines).rstrip()


def _inline(text: str, keep_brackets: bool) -> str:
    def rewrite(span: re.Match[str]) -> str:
        if span["label"] and re.fullmatch(r"https?://[^\s<>]+", span["target"]):
            return f"{span['label']}(<{span['target']}>)"
        if span["bracketed"] is not None and not keep_brackets:
            return rf"\[{_inline(span['bracketed'], keep_brackets)}\]"
        if url := span["url"]:
            return f"[{url}](<{url}>)"
        if email := span["email"]:
            return f"[{email}](mailto:{email})"
        if domain := span["domain"]:
            return f"[{domain}](<http://{domain}>)"
        if span["stressed"]:
            stars = "*" * len(span["underscores"])
            return f"{stars}{span['stressed']}{stars}"
        return r"\~" if span[0] == "~" else span[0]

    return _INLINE.sub(rewrite, text)
