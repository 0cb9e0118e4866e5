"""The rewrites within a paragraph: automatic links, emphasis, escapes and entities."""

import html
import re
from urllib.parse import quote

# Linear links a name that ends in any top-level domain. These are the ones that a programmer's text tends to hold.
_TOP_LEVEL_DOMAINS = "com|org|net|io|dev|app|ai|co|py|sh|rs|pl|cc|so|java|name|zip|info|md(?=:\\d)"
_HOST = rf"(?:[^\W_][\w-]*\.)+(?:{_TOP_LEVEL_DOMAINS})(?::\d+)?"
_EMAIL = r"[a-zA-Z0-9][\w.+-]*@[a-zA-Z0-9-]+(?:\.[a-zA-Z]{2,})+"
_URL = r"https?://(?:[^\s<>()\[\]`\\|&*]|&(?![gl]t;)|\([^\s()]*\))*(?:[\w/]|\([^\s()]*\))"
_ISSUE_URL = re.compile(r"https://linear\.app/[\w-]+/issue/([A-Z][A-Z0-9]*-\d+)(?:[/#].*)?")
_SPAN = re.compile(
    rf"""
      (?<=\w) \\ (?P<escaped_dot> \.[a-z]\w* )
    | < (?P<angled_email> {_EMAIL} ) >
    | (?P<verbatim> \\[!-/:-@\[-`{{-~] | (?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`) | <[^<>\s][^<>]*> | ~{{2,}} )
    | (?P<label> !?\[(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*\] ) \( (?P<target> (?:[^()]|\([^()]*\))* ) \)
    | \[ (?P<bracketed> [^\[\]\\`<]* ) \] (?!\()
    | (?<![\w*]) \*\* (?P<bold_host> {_HOST} ) \*\* (?![\w*])
    | (?<![\w*]) \*\* (?P<bold_text> \w[\w\ ,'-]{{0,300}}? ) \ (?P<bold_code> `[^`]+` ) \*\* (?![\w*])
    | (?P<bang> ! )? (?<![\w/@.\\-]) (?:
          (?P<url> {_URL} ) | (?P<email> {_EMAIL} ) (?![\w@-]) | (?P<host> {_HOST} ) (?![\w/@-]|\.\w)
      )
    | (?<![\w*]) (?P<underscores>_{{1,2}}) (?P<stressed> [^\W_](?:[\w\ ,'-]{{0,300}}?[^\W_])?? ) (?P=underscores)
      (?![\w*])
    | (?P<entity> &(?:[a-zA-Z]+|\#(?!10;)\d+); )
    | (?P<stray> ~ | \\(?=\w) | (?<!\S) \*(?=\w[^*]*$) | (?<!\S) _(?=[^\W_][^_]*$) )
    """,
    re.VERBOSE | re.DOTALL,
)


def rewrite_inline(text: str, keep_brackets: bool) -> str:
    return _SPAN.sub(lambda span: _rewrite_span(span, keep_brackets), text)


def _rewrite_span(span: re.Match[str], keep_brackets: bool) -> str:
    if span["ticks"]:
        return span[0].replace("\n", " ")
    if link := _automatic_link(span):
        return ("\\!" if span["bang"] else "") + link
    if span["label"] and re.fullmatch(r"https?://[^\s<>]+", span["target"]) and not _ISSUE_URL.match(span["target"]):
        return f"{span['label']}(<{span['target']}>)"
    if span["bracketed"] is not None and not keep_brackets:
        return rf"\[{rewrite_inline(span['bracketed'], keep_brackets)}\]"
    if span["bold_code"]:
        return f"**{span['bold_text']}** {span['bold_code']}"
    if span["stressed"]:
        stars = "*" * len(span["underscores"])
        return f"{stars}{span['stressed']}{stars}"
    if span["entity"]:
        return re.sub(r"[*_~`\[\]]", r"\\\g<0>", html.unescape(span["entity"]))
    return f"\\{span['stray']}" if span["stray"] else span["escaped_dot"] or span[0]


def _automatic_link(span: re.Match[str]) -> str | None:
    if url := span["url"]:
        if issue := _ISSUE_URL.fullmatch(url):
            return f"[{issue[1]}]({url})"
        shown = url.replace("~", r"\~")
        return f"[{shown}](<{''.join(char if char.isascii() else quote(char) for char in url)}>)"
    if email := span["email"] or span["angled_email"]:
        return f"[{email}](<mailto:{email}>)"
    if host := span["host"] or span["bold_host"]:
        labels = (label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in host.split("."))
        return f"[{span[0].lstrip('!')}](<http://{'.'.join(labels)}>)"
    return None
