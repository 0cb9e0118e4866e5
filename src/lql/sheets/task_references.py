"""How a plan writes a reference: the number of a task, the identifier of an issue, or a link to one."""

import re

_NUMBER = r"(?:[A-Z]{1,5}-?)?\d{1,4}(?:\.\d{1,3})*[a-z]?"
_NOUN = r"(?i:(?:(?P<noun>task|step|item)s? ?)?)#?"
LABEL = re.compile(rf"[^\w`]*{_NOUN}(?P<number>{_NUMBER})(?:[.:)\]]+(?!\d)|(?=\s))")
NUMBERS = re.compile(
    rf"(?!\d+ (?!to |through )[a-z]){_NOUN}(?P<number>{_NUMBER})"
    rf"(?: ?(?:[-\u2013\u2014~]|\.\.+|to|through) ?(?P<last>{_NUMBER}))?(?!\w|\.\d)"
)
IDENTIFIER = re.compile(r"[A-Z][A-Z0-9]{0,6}-[1-9]\d*")
_URL = r"(?:https?://)?linear\.app/[\w-]+/issue/([A-Za-z0-9]+-\d+)(?:[/?#][\w/?#=%-]*)?"
_LINK = re.compile(rf"\[[^\[\]\n]*\]\({_URL}\)|<?{_URL}>?")
A_TASK = re.compile(r"\b[A-Z]{1,5}-?\d+|(?i:\b(?:task|step|item)s? ?#?\d+)|#\d+|^\W*\d[\d.]*")
NAMING = re.compile(rf"(?<![^\W_])(?<![.-])(?<!\D/){_NOUN}(?P<number>{_NUMBER})(?![^\W_]|[._]\w)")
SEPARATOR = re.compile(r"([,;&+|]|\band\b|\. |(?<=\d)[/ ](?=[A-Z]{1,5}-?\d))(?![^()]*\))")
_APART = r"(?:(?<!\.)[:;.|] | [-\u2013\u2014]+ |\u2014)(?=\W*\w)(?:(?!\.\w)[^\d/\\]){1,500}"
_OF_PROGRESS = r"(?<=\d) (?:(?:being|to be|is|are|for|because|done|first|(?:complet|finish|pass|merg)\w*)\b|[✅✓✔])"
_OF_OTHER_TASKS = r"[,;] (?:blocks|(?:can run )?(?:in )?parallel (?:with|to))\b"
_PLACE = r"\b(?:phase|stage|part|section|milestone|spec|feature|plan|epic)s?\b|\.md\b|\d{3}-[a-z]"
REMARK = re.compile(rf"(?i:{_APART}|(?:{_OF_PROGRESS}|{_OF_OTHER_TASKS})(?:(?!{_PLACE}).){{0,500}})$")
"""What may follow a list of tasks, since it cannot say which tasks are meant."""
QUALIFIER = re.compile(rf"(?i)([)\]])( \((?!see\b)(?=[^()]*(?:{_PLACE}))[^()]*\))")
"""The end of a bracket, and another that may say whose tasks the first means, as in "(after T001) (auth spec)"."""


def leading_identifier(title: str) -> str:
    """The number of a task, if it could be an issue's too."""
    lead = LABEL.match(f"{title} ")
    return lead["number"] if lead and IDENTIFIER.fullmatch(lead["number"]) else ""


def links(text: str) -> list[tuple[str, str]]:
    """Each link to an issue in Linear, after the identifier in it."""
    return [(_linked_issue(link), link[0]) for link in _LINK.finditer(text)]


def _linked_issue(link: re.Match[str]) -> str:
    return (link[1] or link[2]).upper()


def with_identifiers(text: str) -> str:
    """With its identifier in place of each link to an issue."""
    return _LINK.sub(_linked_issue, text)


def only_issue(title: str) -> str:
    """The identifier, if that or a link that shows no more is all of the title."""
    name = without_addresses(title).strip(" `*_.[]")
    return name if IDENTIFIER.fullmatch(name) else ""


def without_addresses(text: str) -> str:
    """As `with_identifiers`, but a link keeps the words that it shows."""
    return _LINK.sub(lambda link: link[0].partition("]")[0][1:] if link[1] else _linked_issue(link), text)
