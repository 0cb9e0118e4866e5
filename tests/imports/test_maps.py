"""A --map applies to one place, and a cell is never one of lql's own words."""

import pytest

from tests.imports.files import imported, run


@pytest.mark.parametrize(("label", "old"), [("design", "Design"), ("Design", "status:Design")])
def test_a_map_of_a_heading_or_status_leaves_the_labels(lql, server, label, old):
    text = f'Problem,Status,Labels\nSand,Design,"{label},problem"\n'
    more = ("--map", f"{old}=In Progress", "--map", "Problem=title", "--create-labels")
    sand = imported(lql, server, "a.csv", text, *more)["Sand"]
    assert (sand["state"], {each.lower() for each in sand["labels"]}) == ("In Progress", {"design", "problem"})


@pytest.mark.parametrize(("old", "said"), [("Design", "status:Design=Done"), ("Desing", "Design")])
def test_a_map_of_several_places_or_none_is_refused(lql, server, old, said):
    assert said in run(lql, "a.csv", "Task,Status,Labels\nSand,Design,Design\n", "--map", f"{old}=Done").error["hint"]
    assert not server.titled("Sand")


def test_a_status_that_is_also_a_heading_is_mapped_as_a_status(lql, server):
    made = imported(lql, server, "a.csv", "Task,Status,Signed\nSand,Signed,\n", "--map", "Signed=Done")
    assert made["Sand"]["state"] == "Done"


@pytest.mark.parametrize("word", ["me", "@me", "self", "current", "next"])
def test_a_word_of_lql_in_a_cell_is_text(lql, word):
    (row,) = run(lql, "a.csv", f"Task,Owner,Project\nSand,{word},{word}\n").data
    assert set(row["not_carried_over"]) == {f"Owner: {word}", f"Project: {word}"}


def test_a_map_is_refused_for_markdown_which_has_no_values_to_rename(lql):
    (lql.cwd / "TODO.md").write_text("- [ ] Ship it\n")
    assert lql("import TODO.md --team ENG --map Ship=Send").error["param"] == "--map"
