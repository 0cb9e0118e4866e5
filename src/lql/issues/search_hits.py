"""A search for words: Linear's own hits, failing those other forms of the words, and then the nearest issues."""

from collections.abc import Sequence

from lql.issues.issue_lists import EXACT, IssueList
from lql.issues.likeness import Wording, holding
from lql.linear import reads
from lql.linear.filters import all_clauses
from lql.linear.matches import Matches, Sample, read_matches
from lql.model.command import FIELDS, JQ, SAVE
from lql.model.conditions.tree import SortKey
from lql.model.kinds.comments import COMMENT
from lql.model.options import Options
from lql.model.results import Default, Row, Total
from lql.model.selections import Node, Selection, merged
from lql.model.spreadsheets import SHEET_FORMATS
from lql.model.values import CLOSED_TYPES
from lql.objects import display, totals
from lql.runtime.answers import JSON_FORMATS
from lql.runtime.session import Session

_RANKED_BY = ("id identifier title description state{type}",)
_TEXTS = ("title", "description")
_MOST_NEAREST = 5
_SAMPLE = 30


class Search(IssueList):
    """Words in double quotes, like --exact, are left to Linear alone."""

    def __init__(self, session: Session, options: Options, words: str) -> None:
        super().__init__(session, options, words)
        self._wording = Wording(words)
        self._widens = EXACT not in options and '"' not in words and bool(self._wording.stems)
        # Totals count what matches, and identifiers alone may be on their way to a write.
        self._shows_hits = not totals.are_asked(options) and session.form != "ids"
        self._comments: dict[str, list[str]] = {}

    def _matches(
        self, selection: Selection, order: Sequence[SortKey], limit: int | None, alongside: Sequence[reads.Read]
    ) -> Matches:
        wording, selection = self._wording, merged([*selection, *_RANKED_BY])
        if self._widens and wording.has_other_forms:
            every_stem = all_clauses([holding(each, *_TEXTS) for each in wording.stems])
            self.samples = [Sample(self._list_source(), every_stem, limit and max(limit + 1, _SAMPLE))]
        in_body = all_clauses([holding(each, "body") for each in wording.telling])
        comments = reads.listing(COMMENT, ("id body issue{id}",), in_body, limit=_SAMPLE)
        found = super()._matches(selection, order, limit, [*alongside, *[comments] * bool(in_body)])
        for comment in (each for each in comments.nodes if each["issue"]):
            self._comments.setdefault(comment["issue"]["id"], []).append(comment["body"])

        hits = {issue["id"]: issue for issue in (*found.nodes, *found.past_limit)}
        in_other_forms = [each for each in found.sampled if wording.is_whole_in(*self._texts(each))]
        if any(each["state"]["type"] not in CLOSED_TYPES for each in hits.values()):
            self._name_further([each for each in in_other_forms if each["id"] not in hits] * found.total.exact)
            found = found._replace(is_sample_cut=False)
        else:
            hits |= {each["id"]: each for each in in_other_forms}
        if not hits and self._widens and self._shows_hits and len(wording.stems) > 1:
            nearest = self._nearest(selection)
            found, hits = found._replace(total=Total(0), is_sample_cut=False), {each["id"]: each for each in nearest}
        if not hits:
            self.explain_nothing()
        is_all = found.total.exact and not found.is_sample_cut
        total = Total(len(hits)) if is_all else Total(max(len(hits) - 1, found.total.rows), exact=False)
        # Scripts have always had Linear's order of its own hits.
        keeps_order = self.session.form in JSON_FORMATS and found.total.rows
        return found._replace(nodes=(list if keeps_order else self._ranked)(list(hits.values()))[:limit], total=total)

    def _name_further(self, issues: list[Node]) -> None:
        """Beside an open issue that holds the very words, those with other forms are named, and are no rows."""
        named = [f"{each['identifier']} {each['title'][:60]!r}" for each in self._ranked(issues)[:_MOST_NEAREST]]
        if named:
            more = f" and {len(issues) - len(named)} more" * (len(issues) > len(named))
            self.session.console.note(f"another form of the words is in {', '.join(named)}{more}")

    def _texts(self, issue: Node) -> list[str]:
        return [issue["title"], issue["description"] or "", *self._comments.get(issue["id"], ())]

    def _nearest(self, selection: Selection) -> list[Node]:
        """Each word is asked for by itself, so that a common one cannot crowd out a rare one."""
        wording, source = self._wording, self._list_source()
        samples = [Sample(source, holding(each, *_TEXTS), _SAMPLE) for each in wording.telling]
        samples += [Sample(source, wording.in_title(count), 2 * _SAMPLE) for count in (2, 3)]
        found = read_matches(self.session.linear, source, self.condition, selection, limit=1, samples=samples)
        if nearest := wording.nearest(found.sampled, _MOST_NEAREST):
            self.session.show_default(Default("matching", "none has every word; these are the nearest", EXACT.flag))
        return nearest

    def _ranked(self, hits: list[Node]) -> list[Node]:
        """Linear also finds what is merely related, which goes last. Among equals, its order stands."""
        wording, scores = self._wording, self._wording.scores(hits)

        def rank(issue: Node) -> tuple[bool, bool, bool, float]:
            is_named = issue["identifier"] == self._words.strip().upper()
            is_whole = wording.is_whole_in(*self._texts(issue))
            return not is_named, not is_whole, issue["state"]["type"] in CLOSED_TYPES, -scores[issue["identifier"]]

        return sorted(hits, key=rank)

    def rows(self, nodes: Sequence[Node], shown: display.Columns) -> list[Row]:
        """With `match`, the passage that has what the title lacks, if any hit needs one."""
        rows, session = super().rows(nodes, shown), self.session
        if FIELDS in self.options or SAVE in self.options or session.form in (*SHEET_FORMATS, "ids"):
            return rows
        texts = (session.console.redacted_within(self._texts(node)) for node in nodes)  # a cut could hide a key
        passages = [self._wording.passage(title, rest) for title, *rest in texts]
        is_shown = any(passages) or ".match" in (self.options.get(JQ) or "")
        return [row | {"match": each} for row, each in zip(rows, passages, strict=True)] if is_shown else rows
