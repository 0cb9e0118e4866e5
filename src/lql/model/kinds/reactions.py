"""Emoji reactions to an issue or to a comment."""

from lql.model import values
from lql.model.fields import Field
from lql.model.kind import REMAKEABLE, Kind
from lql.model.kinds.common import ON_ISSUE
from lql.model.name_rules import COMMENT_NAMES
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.results import Json

_LINEARS_NAMES = {
    alias: name
    for name, aliases in {
        "+1": "\N{THUMBS UP SIGN} thumbsup thumbs_up thumbs-up like",
        "-1": "\N{THUMBS DOWN SIGN} thumbsdown thumbs_down thumbs-down",
        "eyes": "\N{EYES}",
        "tada": "\N{PARTY POPPER} hooray",
        "rocket": "\N{ROCKET}",
        "heart": "\N{HEAVY BLACK HEART}",
        "white_check_mark": "\N{WHITE HEAVY CHECK MARK} check checkmark",
        "smile": "\N{SMILING FACE WITH OPEN MOUTH AND SMILING EYES}",
        "fire": "\N{FIRE}",
        "pray": "\N{PERSON WITH FOLDED HANDS}",
        "thinking_face": "\N{THINKING FACE}",
        "x": "\N{CROSS MARK}",
        "warning": "\N{WARNING SIGN}",
        "100": "\N{HUNDRED POINTS SYMBOL}",
        "clap": "\N{CLAPPING HANDS SIGN}",
        "raised_hands": "\N{PERSON RAISING BOTH HANDS IN CELEBRATION}",
        "ok_hand": "\N{OK HAND SIGN}",
        "wave": "\N{WAVING HAND SIGN}",
        "joy": "\N{FACE WITH TEARS OF JOY}",
        "confused": "\N{CONFUSED FACE}",
    }.items()
    for alias in aliases.split()
}


def _emoji(text: str) -> str:
    """Linear's name for a common emoji. Any other goes as it was typed, and Linear names it."""
    word = values.name(text).strip(":")
    if not word or len(word.split()) > 1:
        raise values.invalid(text, "is not an emoji or the name of one, such as +1 or eyes.")
    return _LINEARS_NAMES.get(word.lower().removesuffix("\N{VARIATION SELECTOR-16}"), word)


EMOJI = Option("emoji", _emoji, "EMOJI", "an emoji or its name, such as +1, eyes or tada", aliases="reaction")


class _Emoji(Field):
    """Linear stores its own name for an emoji. That is known from the table above, or where it is Unicode's."""

    def agrees(self, wanted: Json, stored: Json) -> bool:
        return bool(stored) and not _names_of(wanted).isdisjoint(_names_of(stored))


def _names_of(emoji: str) -> set[str]:
    import unicodedata

    word = emoji.lower().removesuffix("\N{VARIATION SELECTOR-16}")
    in_unicode = unicodedata.name(word, word) if len(word) == 1 else word
    return {_LINEARS_NAMES.get(word, word), in_unicode.lower().replace(" ", "_")}


def _reaction_kind(name: str, owner: Reference, view: str) -> Kind:
    return Kind(
        name,
        "reaction",
        [Field("id"), owner, _Emoji("emoji", option=EMOJI)],
        label="emoji",
        attached=True,
        owners=owner.name,
        view=(view,),
        removal=REMAKEABLE,
        listed_in=(owner.names, "reactions"),
    )


ISSUE_REACTION = _reaction_kind("reaction", ON_ISSUE, "view {issue} --fields reactions")
COMMENT_REACTION = _reaction_kind(
    "comment_reaction", Reference("comment", "comment", "id", COMMENT_NAMES, tracked=True), "log"
)
