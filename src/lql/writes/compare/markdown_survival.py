"""Whether the words, code, link targets and table cells of one Markdown text are found in another."""

import re
from urllib.parse import unquote

from lql.writes.compare import link_targets
from lql.writes.compare.link_targets import BARE_URL, destination
from lql.writes.compare.markdown_content import CELL, Content, Link

_LAYOUT = re.compile(rf"(?:{CELL}\d+{CELL}|[\s|\x01-\x07])+")
"""What separates words. A passage cut out of a table or a code block no longer parses as one."""


def survives(sent: Content, stored: Content, stored_source: str) -> bool:
    return (
        _same_words_and_links(sent, stored)
        and len(sent.images) == len(stored.images)
        and all(map(link_targets.is_same_image, sent.images, stored.images))
        and _keeps_definitions(sent, stored, stored_source)
    )


def _same_words_and_links(sent: Content, stored: Content) -> bool:
    """Walk both texts from link to link of the stored one. The words between must be equal."""
    # A link that shows its own address says no more than the bare address.
    unmatched = {link.start: link for link in sent.links if _label(sent, link) != unquote(link.target)}
    sent_at = stored_at = 0
    for link in stored.links:
        if not sent.words.startswith(stored.words[stored_at : link.start], sent_at):
            return False
        sent_at += link.start - stored_at
        source = _text_that_became(_label(stored, link), link.target, sent, sent_at, unmatched.pop(sent_at, None))
        if source is None:
            return False
        sent_at, stored_at = sent_at + len(source), link.end
    return not unmatched and sent.words[sent_at:] == stored.words[stored_at:]


def _text_that_became(label: str, target: str, sent: Content, at: int, sent_link: Link | None) -> str | None:
    """Return the sent text at `at` that Linear stored as a link with this label and target, if it can be."""
    leads_to, short_name = destination(target, label), link_targets.short_name(label, target)
    if sent_link:
        sent_label = _label(sent, sent_link)
        same_place = destination(sent_link.target, sent_label) == leads_to
        return sent_label if same_place and sent_label in (label, short_name) else None
    address = BARE_URL.match(sent.words, at)
    if address and link_targets.is_mention(target) and destination(address[0]) == leads_to:
        return address[0]
    if BARE_URL.fullmatch(label) and destination(label) != leads_to:
        return None
    return next((text for text in (label, short_name) if text and sent.words.startswith(text, at)), None)


def _keeps_definitions(sent: Content, stored: Content, stored_source: str) -> bool:
    """Check the definitions that no link uses. A note such as `[TODO]: rollback` parses as one, and shows nowhere."""
    unused = set(sent.defined) - {link.target for link in sent.links} - set(sent.images) - set(stored.defined)
    return all(unquote(target) in stored_source for target in unused)


def adds_links(sent: Content, stored: Content) -> bool:
    """Whether the stored text has a link that was not sent and that Linear would not have made."""
    targets = {destination(link.target) for link in sent.links}
    return any(
        destination(link.target) not in targets
        and not link_targets.is_mention(link.target)
        and not link_targets.is_own_address(_label(stored, link), link.target)
        for link in stored.links
    )


def count_passage(passage: Content, stored: Content) -> int:
    """Count the places where the passage's words stand. It counts for nothing if one of its link targets is missing."""
    targets = {destination(link.target, _label(stored, link)) for link in stored.links}
    labelled = (link for link in passage.links if _label(passage, link) != unquote(link.target))
    if any(destination(link.target, _label(passage, link)) not in targets for link in labelled):
        return 0
    addresses = {destination(address) for address in BARE_URL.findall(passage.words)}
    sought = _searchable(passage, addresses)
    return _searchable(stored, addresses).count(sought) if sought else 0


def _searchable(content: Content, addresses: set[str]) -> str:
    """Return the words alone. A mention of one of the `addresses` becomes that address, and `a/b#16` is `#16`."""
    parts, at = [], 0
    for link in content.links:
        label = _label(content, link)
        leads_to = destination(link.target, label)
        if link_targets.is_mention(link.target):
            label = leads_to if leads_to in addresses else label
        parts += [content.words[at : link.start], label]
        at = link.end
    words = BARE_URL.sub(lambda address: destination(address[0]), "".join([*parts, content.words[at:]]))
    return _LAYOUT.sub(" ", link_targets.PULL_REQUEST_NAME.sub(r"\1", words)).strip()


def _label(content: Content, link: Link) -> str:
    return content.words[link.start : link.end]
