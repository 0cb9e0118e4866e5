"""Comparing Markdown that was sent with what Linear stored, which is the same document written out afresh.

No list of Linear's rewrites is complete, so texts are parsed and compared by what they hold. From loosest to strictest:

    same_words       passes a write
    same_formatting  passes a write that left the stored text as it was
    same_rendering   skips a write as already so

The parser is slow to import, so each function loads it only when the plain texts do not settle the question.
"""

import re

_ESCAPED_DOT = re.compile(r"\w\\\.\w")


def same_words(sent: str, stored: str) -> bool:
    """Whether the words, code, link targets and table cells all survived, and no word was added."""
    if _identical(sent, stored):
        return True
    from lql.writes.compare.markdown_content import content_of
    from lql.writes.compare.markdown_survival import survives

    return survives(content_of(sent), content_of(stored), stored)


def same_formatting(sent: str, stored: str) -> bool:
    """Whether, beyond the words, the headings, lists, emphasis, links and images are those that were sent."""
    if _identical(sent, stored):
        return True
    from lql.writes.compare.markdown_content import content_of
    from lql.writes.compare.markdown_survival import adds_links

    ours, theirs = content_of(sent), content_of(stored)
    same_look = (ours.formatting, ours.images) == (theirs.formatting, theirs.images)
    return same_look and not adds_links(ours, theirs) and same_words(sent, stored)


def same_rendering(sent: str, stored: str) -> bool:
    """Whether sending the text is sure to change nothing. When in doubt, it is False."""
    if _identical(sent, stored):
        return True
    # `setup\.py` asks Linear not to make a link, which parsing does not show.
    if _ESCAPED_DOT.search(sent) or not _has_last_words(stored, sent):
        return False
    from lql.writes.compare.markdown_content import content_of

    ours, theirs = content_of(sent), content_of(stored)
    return ours.rendering == theirs.rendering and set(theirs.defined) <= set(ours.defined) and same_words(sent, stored)


def contains(stored: str, passage: str) -> bool:
    """Whether the passage is in the stored text, however Linear respelt it."""
    return passage in stored or count(stored, passage) > 0


def count(stored: str, passage: str) -> int:
    """Count how often the passage is in the stored text, however Linear respelt it.

    Cost is linear, and the stored text is parsed once for any number of passages.
    """
    from lql.writes.compare.markdown_content import content_of
    from lql.writes.compare.markdown_survival import count_passage

    whole = content_of(stored)
    # A passage out of a code block, or one of markup alone, does not parse as it does in its place.
    return count_passage(content_of.__wrapped__(passage), whole) or (stored.count(passage) if passage else 0)


def diff(before: str, after: str) -> str:
    """Return the changed lines alone, as the hunks of a unified diff."""
    from lql.writes.compare.line_matching import differing_ranges

    old_lines, new_lines, hunks = before.splitlines(), after.splitlines(), []
    for old, new in differing_ranges(old_lines, new_lines):
        hunks.append(f"@@ -{_hunk_range(old)} +{_hunk_range(new)} @@")
        hunks += [f"-{old_lines[index]}" for index in old] + [f"+{new_lines[index]}" for index in new]
    return "\n".join(hunks)


def _hunk_range(lines: range) -> str:
    return str(lines.stop) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _identical(sent: str, stored: str) -> bool:
    """Ignore outer blank lines and final spaces. Spaces at the start count: four of them make code."""
    return sent.rstrip().lstrip("\r\n") == stored.rstrip().lstrip("\r\n")


def _has_last_words(stored: str, sent: str) -> bool:
    """A quick test that tells most changed texts apart without parsing them."""
    words = re.findall(r"(?<![&\w])[^\W\d_]{4,}", sent[-2000:])[-50:]
    return "]:" in sent or all(word in stored for word in set(words))
