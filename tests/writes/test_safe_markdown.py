import pytest

from lql.errors import LqlError
from lql.writes.safe_markdown import made_safe


@pytest.mark.parametrize(
    ("text", "safe", "is_announced"),
    [
        ("- it gave\n  500.\n- and\n  007)", "- it gave\n  500\\.\n- and\n  007\\)", False),
        ("type &amp;lt; or \\&gt; here", "type `&lt;` or `&gt;` here", True),
        ("a | b\n--|--\n1 | 2 | 3", "a | b |  |\n--|-- | -- |\n1 | 2 | 3", True),
        ("> |a|\n> |-|\n> |1|2|", "> |a |  |\n> |- | -- |\n> |1|2|", True),
        ("[plan][1] and [Doc]\n\n[1]: ../p.md\n[doc]: d.md", "[plan](<../p.md>) and [Doc](<d.md>)\n", False),
        ("a\n\n[TODO]: rollback", "a\n\n\\[TODO]: rollback", False),
    ],
)
def test_text_that_saving_would_damage_is_respelt(text, safe, is_announced):
    made = made_safe(text, "it")
    assert (made.text, bool(made.changes)) == (safe, is_announced)
    assert made_safe(safe, "it").text == safe


@pytest.mark.parametrize(
    "text",
    [
        "```\n|a|\n|-|\n|x \\| y|\n  404.\n&amp;lt;\n```",
        "`&amp;lt;` and a \\| outside a table\r\n",
        "|a|b|\n|-|-|\n|1|2| |\n|3|",
        "1.\n2.",
        "[t][1] at https://a.b/?x=1&amp;amp;y\n\n[1]: https://a.b",
    ],
)
def test_other_text_is_left_as_it_is(text):
    assert made_safe(text, "it") == (text, [])


@pytest.mark.parametrize("cell", ["int \\| str", "`a \\| b`", "a &#124; b"])
def test_a_pipe_in_a_cell_is_refused(cell):
    with pytest.raises(LqlError, match="Line 3 of it"):
        made_safe(f"|a|b|\n|-|-|\n|{cell}|x|", "it")
