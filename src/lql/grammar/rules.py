"""The named rules by which words become a reading, and the sort of each."""

from enum import Enum, auto
from typing import NamedTuple


class Sort(Enum):
    """A word that needs no rule is exact. A synonym loses nothing. A lossy rule may change what was meant."""

    SYNONYM = auto()
    LOSSY = auto()


class Rule(Enum):
    """A rule: its sort, and what it does to the words in {}.

    A lossy rule `may_offer` its reading as the hint if, should the guess be right, nothing of the line is lost.
    """

    OTHER_NAME = Sort.SYNONYM, "{} is another name"
    SHARED_FLAG = Sort.SYNONYM, "{} is a name of several options, each of which gives a reading"
    PAIR = Sort.SYNONYM, "{} is a field and its value"
    JSON_OBJECT = Sort.SYNONYM, "{} gives the arguments"
    ATTACHED_VALUE = Sort.SYNONYM, "{} is a short flag and its value"
    SWITCH_VALUE = Sort.SYNONYM, "{} turns a switch on or off"
    NO_EFFECT = Sort.SYNONYM, "{} asks for what lql does anyway"
    JOINED_NAME = Sort.SYNONYM, "{} is one name, which is looked up"
    JOINING_WORD = Sort.SYNONYM, "{} only says where the next word belongs"

    MENDED_COMMAND = Sort.LOSSY, "{} is not a command.", True
    MENDED_FLAG = Sort.LOSSY, "{} does not exist.", True
    OTHER_COMMAND = Sort.LOSSY, "{} does not take those arguments.", True
    JOINED_TEXT = Sort.LOSSY, "{} has no place here, unless quotes are missing.", True
    SECOND_TEXT = Sort.LOSSY, "{} has no place here, unless it is the description.", True
    LEADING_CONDITION = Sort.LOSSY, "{} has no place here, unless it chooses the issues.", True
    DROPPED_WORD = Sort.LOSSY, "{} has no place here."
    DROPPED_PREFIX = Sort.LOSSY, "{} does not exist, and may not mean to set that field."
    DROPPED_VALUE = Sort.LOSSY, "{} may mean not to do it."
    DROPPED_MARK = Sort.LOSSY, "{} may mean to take it away."
    DROPPED_COMMENT = Sort.LOSSY, "{} is a comment, not an issue."
    VERB_AS_TEXT = Sort.LOSSY, "{} may be a command rather than the text."
    LOOSE_VERB = Sort.LOSSY, "{} may be about the object itself, or about what it holds."
    SPLIT_LIST = Sort.LOSSY, "{} may belong with the issue before it, or with those after it."
    LETTER_AS_VERB = Sort.LOSSY, "{} may mean to add or delete that value."

    def __init__(self, sort: Sort, sentence: str, may_offer: bool = False) -> None:
        self.sort, self.sentence, self.may_offer = sort, sentence, may_offer


class Use(NamedTuple):
    """One use of a rule, on the words `typed`. `advice` is the hint if the reading is neither run nor offered."""

    rule: Rule
    typed: str
    advice: str | None = None
