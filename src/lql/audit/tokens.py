"""Estimate tokens without a tokenizer, which would take far longer than reading the logs."""

import re
import string

ESTIMATOR = "character classes; median error 7% against o200k_base"

# Hundredths of an o200k_base token per byte, by least squares on real commands and their output.
_WEIGHT_OF_CLASS = {
    string.ascii_lowercase.encode(): 24,
    string.ascii_uppercase.encode(): 35,
    string.digits.encode(): 86,
    string.punctuation.encode(): 51,
    b" \t\r": 13,
    b"\n": 29,
    bytes(range(0xC0, 0x100)): 100,  # the first byte of a character beyond ASCII
}
_WEIGHTS = bytes(sum(weight for members, weight in _WEIGHT_OF_CLASS.items() if byte in members) for byte in range(256))
_SAMPLE_CHARS = 512
# Roughly the pieces that a tokenizer starts from, and the runs of consonants that show a word to be no common one.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,9}|[A-Z]{1,2}|\d{1,3}| (?=\d)|\n *|[!-/:-@\[-`{-~]{1,2}")
_RARE_LETTERS = re.compile(r"[^\Waeiouy\d_]{2}(?=[^\Waeiouy\d_])|[qxzj]", re.ASCII)


def estimate_tokens(text: str) -> int:
    """Weigh each character by its class; a long text is weighed from an even sample."""
    sample = text[:: len(text) // _SAMPLE_CHARS | 1]
    weight = sum(sample.encode(errors="replace").translate(_WEIGHTS))
    return max(1, round(weight * len(text) / len(sample) / 100)) if text else 0


def most_tokens(text: str) -> int:
    """A count that errs high, even on random names, for keeping a short text under a limit."""
    extra_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", errors="ignore"))
    return len(_PIECE.findall(text)) + len(_RARE_LETTERS.findall(text)) // 2 + extra_bytes
