def below(lql, parent, title, *flags):
    return lql.json("create", title, "--parent", parent, "--force", *flags).data["id"]


def test_an_ancestor_reaches_any_depth_and_team_through_closed_issues(lql):
    line = ["PROD-43"]
    for level in range(12):
        line.append(below(lql, line[-1], f"Level {level}", *["--team", "ENG", "--state", "Done"] * (level == 1)))
    lql(f"update {' '.join(line[3:])} --state Todo").ok()
    (lql.cwd / ".lql.toml").write_text('team = "PROD"\n')
    assert set(lql.json("list --ancestor PROD-43").ids) == {line[1], *line[3:]}
    assert lql.json("next --ancestor PROD-43").data["id"] == line[-1]
    others = set(lql.json("list --all-teams --all --where 'ancestor != PROD-43'").ids)
    assert others == set(lql.json("list --all-teams --all").ids) - set(line[1:])
    lql(f"update {line[-1]} --priority 1 --expect ancestor=PROD-43").ok()
    assert lql.json(f"list --ancestor {line[-1]}").ids == []
    assert lql("list --ancestor PROD-999").error["type"] == "not_found"


def test_a_tree_counts_what_is_done_at_every_level(lql):
    bough, other = below(lql, "PROD-43", "Bough"), below(lql, "PROD-43", "Other")
    done, dropped, trashed = (below(lql, bough, title) for title in ("Done", "Dropped", "Trashed"))
    for line in (f"close {done}", f"archive {done}", f"cancel {dropped}", f"delete {trashed}"):
        lql(line).ok()
    assert [(row["id"], row["depth"], row["progress"]) for row in lql.json("tree PROD-43").data] == [
        ("PROD-43", 0, "1/3"),
        (bough, 1, "1/1"),
        (done, 2, None),
        (dropped, 2, None),
        (other, 1, None),
    ]
