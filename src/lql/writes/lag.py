"""Reads that trail writes: for some seconds, Linear may show an object as it was before a write that it has confirmed.

So each reply to a run that writes is compared with what this machine has just written, and is asked for again if it
lacks any of that. An older `updatedAt` proves that it trails. Other signs could also be someone else's doing, so they
count only while a read may still trail.

A filtered list shows no sign of what it lacks. So while the newest write is that young, each request also asks for the
object of that write, as a witness of how far the whole reply has come.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from lql.errors import Fault, LqlError
from lql.host import files
from lql.linear.client import Linear
from lql.linear.reads import One, Read
from lql.model.kind import ObjectType
from lql.model.results import Json
from lql.model.selections import Node
from lql.settings.endpoint import is_loopback
from lql.writes.journal import Journal
from lql.writes.steps import Action, Step
from lql.writes.witness import Witness, witness_of

_REMEMBERED_SECONDS = 60
_USUAL_LAG_SECONDS = 6
"""Twice the longest that has been reported."""
_RESET_NOTE = "was-reset"
_RESET_SECONDS = 3600
_WORKSPACE = One(ObjectType("workspace", "organization"), None, ("urlKey",))


class OwnWrites:
    """What this machine has lately written, as the client's `LagCheck`.

    Unlike Linear, a workspace on this machine can be reset, and then stays behind for good. Once it has, a note beside
    the journal spares the next hour's runs the wait.
    """

    def __init__(self, linear: Linear, journal: Journal) -> None:
        self._clock = clock = linear.clock
        self._reset_note = journal.folder / _RESET_NOTE if is_loopback(linear.url) else None
        self._steps: dict[str, list[Step]] = {}
        self._stamps: dict[str, str] = {}
        self._made_as: dict[str, Step] = {}
        self._behind: dict[str, str] = {}
        """The name of each object that the last reply showed with an older `updatedAt`."""
        self._left_behind: dict[str, str] = {}
        self._suspected: set[str] = set()
        self._going: set[str] = set()
        self._is_reset = False
        with suppress(LqlError, ValueError):
            if self._reset_note and self._reset_note.exists():
                self._is_reset = clock.time() < float(files.read_text(self._reset_note)) + _RESET_SECONDS
        since = clock.time() - _REMEMBERED_SECONDS
        self._own, self._of_other_keys = journal.answered_since(since), journal.answered_under_other_keys(since)
        self._index([*self._own, *self._of_other_keys])

    def remember(self, steps: Iterable[Step]) -> None:
        further = list(steps)
        self._own += further
        self._index(further)

    def expect_removal(self, planned: Iterable[Step]) -> None:
        """What this run is about to delete can be no witness, and is not missed when it has gone."""
        self._going.update(step.uuid for step in planned if step.action is Action.DELETE)

    def witnesses(self, reads: Sequence[Read]) -> list[Read]:
        """One for this key, and one for the others, which may be of another workspace."""
        since = self._clock.time() - _USUAL_LAG_SECONDS
        found: list[Read] = []
        for steps in () if self._is_reset else (self._own, self._of_other_keys):
            young = (step for step in reversed(_written(steps)) if step.seen_at > since)
            last = (step for step in young if self._steps[step.uuid][-1] is step and step.uuid not in self._going)
            is_own = steps is self._own
            witness = next(filter(None, (witness_of(step, is_own=is_own) for step in last)), None)
            if witness and not witness.is_among(reads):
                found += [witness] if is_own else [witness, _WORKSPACE]
        return found

    def _index(self, steps: Iterable[Step]) -> None:
        for step in _written(steps):
            self._steps.setdefault(step.uuid, []).append(step)
            self._stamps[step.uuid] = max(step.updated_at, self._stamps.get(step.uuid, ""))
            if step.action is Action.CREATE:
                self._made_as |= dict.fromkeys((step.uuid, step.label.casefold()), step)

    def trails(self, answers: Sequence[tuple[Read, Json]]) -> bool:
        if self._is_reset:
            return False
        nodes = [node for _, answer in answers for node in _objects(answer)]
        self._behind = {node["id"]: name for node in nodes if (name := self._name_if_older(node))}
        # A write in doubt is known only by the read that showed it, so no later read may go back before that.
        self._stamps |= {n["id"]: n["updatedAt"] for n in nodes if n.get("updatedAt") and n["id"] not in self._behind}
        lacked = [step for node in nodes for step in self._undone_in(node)]
        not_found = [made for read, answer in answers if (made := self._not_found(read, answer))]
        workspace = next((answer["urlKey"] for read, answer in answers if read is _WORKSPACE), "")
        witnessed = ((read, answer) for read, answer in answers if isinstance(read, Witness))
        unseen = [read.step for read, answer in witnessed if read.lacks_new_object(answer, workspace)]
        lacked += not_found + unseen
        since = self._clock.time() - _USUAL_LAG_SECONDS
        is_suspect = any(step.seen_at > since or step.uuid not in self._suspected for step in lacked)
        self._suspected.update(step.uuid for step in lacked)
        # A delete would have left it in the trash. What has no trash may just have been deleted.
        if not (self._behind or is_suspect) and any(made.kind.removal.flag for made in (*not_found, *unseen)):
            self._note_reset()
        return bool(self._behind) or is_suspect

    def still_trails(self) -> None:
        if self._behind and not self._reset_note:
            raise _not_shown(next(iter(self._behind.values())))
        if self._behind:
            self._left_behind = self._behind
            self._note_reset()

    def _note_reset(self) -> None:
        if self._reset_note:
            self._is_reset = True
            files.write_atomically(self._reset_note, str(self._clock.time()).encode())

    def check(self, planned: Sequence[Step]) -> None:
        """A workspace that seems to have been reset may only be slow, so no text is rebuilt and nothing skipped yet."""
        sending = {step.subject for step in planned if step.state.unfinished}
        for step in planned:
            if step.uuid in self._left_behind and (
                step.edited_field or step.shifts or step.already or step.subject not in sending
            ):
                raise _not_shown(step.label)

    def _name_if_older(self, node: Node) -> str | None:
        if not "" < (node.get("updatedAt") or "") < self._stamps.get(node["id"], ""):
            return None
        return next((step.label for step in self._steps.get(node["id"], ())), node.get("identifier") or node["id"])

    def _undone_in(self, node: Node) -> Iterator[Step]:
        """The steps whose object is back, or has a value that they replaced. Not every write moves `updatedAt`."""
        steps = self._steps.get(node["id"], ())
        if steps and steps[-1].erases:
            yield steps[-1]
        elif steps and (node.get("updatedAt") or "") <= max(step.updated_at for step in steps):
            left = {name: new.value for step in steps for name, new in (step.after or {}).items()}
            for step in steps:
                replaced = (name for name, old in step.before.items() if left.get(name, old.value) != old.value)
                yield from (step for name in replaced if _shows_prior(node, step, name))

    def _not_found(self, read: Read, answer: Json) -> Step | None:
        if not isinstance(read, One) or read.nodes_in(answer):
            return None
        made = self._made_as.get((read.ref or "").casefold())
        return made if made and made.kind.root == read.root and self._should_exist(made) else None

    def _should_exist(self, made: Step) -> bool:
        was_removed = any(step.action in (Action.DELETE, Action.ARCHIVE) for step in self._steps[made.uuid])
        return not (was_removed or made.uuid in self._going)


def _written(steps: Iterable[Step]) -> list[Step]:
    """Oldest first."""
    return sorted((step for step in steps if step.wrote and step.uuid), key=lambda step: step.seen_at)


def _not_shown(name: str) -> LqlError:
    return LqlError(Fault.STALE_READ, f"Linear still shows {name} as it was before a write that it has confirmed.")


def _objects(value: Json) -> Iterator[Node]:
    """Each object in a reply that has an id, at any depth."""
    if isinstance(value, dict) and isinstance(value.get("id"), str):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(inner, dict | list):
            yield from _objects(inner)


def _shows_prior(node: Node, step: Step, name: str) -> bool:
    try:
        return bool(step.kind.fields[name].stored(node) == step.before[name].value)
    except (KeyError, LqlError):  # that field was not read
        return False
