"""The issues that earlier imports into the team made, wherever they are now, and the marks of each."""

from collections import Counter
from collections.abc import Sequence

from lql.imports import foot
from lql.imports.marks import Marks, url_among
from lql.imports.records import SUM_SIZE
from lql.imports.search import SELECTION, Search
from lql.imports.sources import SOURCES
from lql.linear import reads
from lql.model.dates import local
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.sheets.removed import Removed
from lql.writes.steps import Action

_SENT = ("team", "title", "description")


def read(search: Search, removed: Removed, alongside: Sequence[reads.Many]) -> list[Node]:
    """Return the issues that have marks. Another kind of file counts only by its URLs.

    The journal has an issue's title and foot as they were sent. Without it, those that Linear has now must do.
    """
    source, team = search.source, search.team
    lead = foot.LEAD if any(search.marks_of(row).url for row in search.free) else foot.mark(source)
    here, elsewhere = (
        reads.listing(
            ISSUE, fields, {"team": {"id": {test: team["id"]}}, "description": {"contains": lead}}, reads.ARCHIVED_TOO
        )
        for test, fields in (("eq", SELECTION), ("neq", ("id previousIdentifiers",)))
    )
    search.linear.read(here, elsewhere, *alongside)
    sent, undone = _sent(search, removed, lead)
    moved = (n["id"] for n in elsewhere.nodes if any(i.startswith(f"{team['key']}-") for i in n["previousIdentifiers"]))
    nodes = {node["id"]: node for node in (*search.issues.values(), *here.nodes)}
    nodes |= search.read(sorted({*moved, *sent} - nodes.keys() - undone))
    found = sorted(nodes.values(), key=lambda node: (len(node["identifier"]), node["identifier"]))
    made_then, titles = Counter(node["createdAt"] for node in found), {row.title for row in search.backlog.rows}
    for node in found:
        uuid, created = node["id"], local(node["createdAt"])
        title, text = sent.get(uuid, (node["title"], node["description"] or ""))
        title = node["title"] if node["title"] in titles and title not in titles else title  # retitled on both sides
        when = None if created.microsecond else created  # a file's time is in whole seconds, unlike Linear's own
        if (name := foot.id_in(text, source)) is not None:
            search.texts[uuid] = text
            search.marks[uuid] = Marks(
                name,
                title,
                when,
                place=uuid[:SUM_SIZE],
                content=uuid[-SUM_SIZE:],
                serial=foot.serial_in(text, source) if search.keeps_ids else "",
                url=url_among(foot.listed(text, source)),
                keeps_ids=search.keeps_ids,
                is_lone=made_then[node["createdAt"]] == 1,
            )
        elif url := url_among(cell for other in SOURCES.values() for cell in foot.listed(text, other)):
            search.marks[uuid] = Marks("", title, when, url=url)
    own = [node for node in found if node["id"] in search.texts and not (node["trashed"] and node["id"] in undone)]
    search.imported = _without_replaced(search, own)
    return [node for node in found if node["id"] in search.marks]


def _sent(search: Search, removed: Removed, lead: str) -> tuple[dict[str, tuple[str, str]], set[str]]:
    """The title and description of each issue that this machine imported into the team, and those that it undid."""
    sent, undone = {}, set()
    for step, stands in removed.written():
        if step.kind is ISSUE and step.action is Action.CREATE and step.want.keys() >= {*_SENT}:
            team, title, text = (step.want[name].value or "" for name in _SENT)
            if team == search.team["id"] and lead in text:
                sent[step.uuid] = title, text
                undone.update([step.uuid] * (not stands))
    return sent, undone


def _without_replaced(search: Search, nodes: list[Node]) -> list[Node]:
    """An issue in the trash no longer counts once its row has been made again."""

    def row_of(node: Node) -> tuple[str, str]:
        marks = search.marks[node["id"]]
        return marks.id or marks.content, marks.title

    latest = {row_of(node): node for node in sorted(nodes, key=lambda node: not node["trashed"])}
    return [node for node in nodes if not node["trashed"] or latest[row_of(node)] is node]
