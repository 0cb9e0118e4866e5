"""The shapes of the words after a phrase: tests that choose between shortcuts, and rewordings that they apply."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from lql.grammar.routing import names_issue
from lql.grammar.scanning import looks_like_flag
from lql.grammar.vocabulary import READ_VERBS
from lql.handlers.attached_files import is_link
from lql.model import values

Test = Callable[[Sequence[str]], bool]


def _is_identifier(word: str) -> bool:
    """A UUID could as well be a project's or a comment's."""
    return names_issue(word) and not values.is_uuid(word)


def on_issue(words: Sequence[str]) -> bool:
    return any(map(_is_identifier, words[:1]))


def one_issue_at_most(words: Sequence[str]) -> bool:
    return len(words) < 2 and all(map(values.accepts(values.issue), words))


def issue_alone(words: Sequence[str]) -> bool:
    return on_issue(words) and all(word.startswith("-") and word != "--to" for word in words[1:2])


def issue_and_value(words: Sequence[str]) -> bool:
    """In either order."""
    pair = [word for word in words[:2] if not word.startswith("-") or word in ("--to", "--issue")]
    return len(pair) == 2 and any(map(_is_identifier, pair)) and not any(word in READ_VERBS for word in pair)


def number_and_value(words: Sequence[str]) -> bool:
    """Also `42 high`, where the first word can be nothing's name."""
    return issue_and_value(["X-1" if word.isdigit() else word for word in words[:1]] + list(words[1:]))


def first_as(flag: str) -> Callable[[Sequence[str]], Sequence[str]]:
    """The first of two bare words as the value of a flag."""
    return lambda words: [flag, *words] if len(words) > 1 and not any(w[:1] == "-" for w in words[:2]) else words


def two_issues(words: Sequence[str]) -> bool:
    return len(words) > 2 and words[0] == "--parent" and all(map(_is_identifier, words[1:3]))


def several_issues(words: Sequence[str]) -> bool:
    return len(words) > 2 and all(map(_is_identifier, words[:2]))


def names_project_first(words: Sequence[str]) -> bool:
    return list(words).count("--project") == 1 and words[0] == "--project"


def has_flag(*names: str) -> Test:
    return lambda words: any(word.startswith("-") and word.lstrip("-").partition("=")[0] in names for word in words)


def has_link(words: Sequence[str]) -> bool:
    return any(is_link(word) and not names_issue(word) for word in words[1:3])


def names_plan(words: Sequence[str]) -> bool:
    return any(word.endswith((".json", ".jsonl")) for word in words)


def as_append(words: Sequence[str]) -> Sequence[str]:
    """In some tools --append is a switch, which says what to do with --description."""
    bare = [
        i for i, (flag, after) in enumerate(pairwise([*words, "-d"])) if flag == "--append" and looks_like_flag(after)
    ]
    texts = {"-d": "--append", "--description": "--append", "--body": "--append", "--description-file": "--append-file"}
    return [texts.get(word, word) for i, word in enumerate(words) if i not in bare] if bare else words


def as_summary(words: Sequence[str]) -> Sequence[str]:
    """Beside --content, other tools' --description is the short text."""
    return ["--summary" if word in ("--description", "-d") else word for word in words]


def has_both_texts(words: Sequence[str]) -> bool:
    return "--summary" in words and has_flag("content", "content-file")(words)


def without_issue(words: Sequence[str]) -> Sequence[str]:
    """A comment's UUID is enough, but some tools name its issue first."""
    return words[1:] if on_issue(words) and any(map(values.is_uuid, words[1:2])) else words
