"""Receipts: what Linear stored, as a diff, for each subject of a write."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.model.comment_refs import handle_of
from lql.model.fields import FieldValue, Markdown, Snapshot
from lql.model.results import Json, Result, Row, batch_failure, without_empty
from lql.model.values import is_uuid
from lql.model.words import counted, excerpt, in_sentence
from lql.writes import repeats
from lql.writes.compare import markdown
from lql.writes.send.sender import UnexplainedRefusal
from lql.writes.steps import CASCADING, Action, State, Step, by_subject, overall, view_line
from lql.writes.writer import Outcome

_NOTHING = FieldValue(None, None)
_MENTION = r"https://linear\.app/[\w-]+/profiles/"
_FIRST_WORDS = 48
_SHOWN_OF_ADDED = ("title", "target")
"""What a receipt says of a link or a milestone that came with the write, beside its label."""
_LONGEST_DIFF = 8000
_LONGEST_TEXT_IN_HINT = 200


class Receipt(NamedTuple):
    id: str
    changes: list[Row]
    diff: str | None
    url: str | None
    steps: list[Step]
    facts: Row = {}
    """What else it states: the thread of a reply, or the sub-issues that went with their parent."""

    @property
    def state(self) -> State:
        return overall(self.steps)

    @property
    def error(self) -> LqlError | None:
        return next((step.error for step in self.steps if step.state is self.state and step.error), None)

    @property
    def committed(self) -> list[Step]:
        """The steps for which Linear ran a mutation."""
        return [step for step in self.steps if step.wrote or step.state is State.UNVERIFIED]

    @property
    def worth_resending(self) -> bool:
        """Nothing says that the same request would fail again."""
        is_withdrawn = any(step.taken_back for step in self.steps)
        return self.state.unfinished or (isinstance(self.error, UnexplainedRefusal) and not is_withdrawn)

    @property
    def deleted_text(self) -> str | None:
        """The text of what was deleted for good, which only the journal still has."""
        gone = (step for step in self.steps if step.erases)
        return next((step.before.get(step.kind.body.name, _NOTHING).shown for step in gone if step.kind.body), None)

    @property
    def already(self) -> Row:
        """The values that were asked for and needed no change, as the state of an issue that is started already."""
        changed = {change["field"] for change in self.changes}
        return {name: met.shown for step in self.steps for name, met in step.already.items() if name not in changed}

    def in_words(self, *, handles: bool = True) -> "Receipt":
        """The receipt for TOON and tables, where a priority is a word and a comment its first words.

        JSON keeps the numbers and the UUIDs.
        """
        texts = {step.label: words for step in self.steps if (words := _first_words(step, handles=handles))}
        fields = {name: field for step in self.steps for name, field in step.kind.fields.items()}

        def worded(name: str, shown: Json) -> Json:
            if isinstance(shown, str) and shown in texts:
                return texts[shown]
            return fields[name].in_words(shown) if name in fields else shown

        sides = ("before", "after")
        changes = [each | {side: worded(each["field"], each[side]) for side in sides} for each in self.changes]
        met = ({n: v._replace(shown=worded(n, v.shown)) for n, v in step.already.items()} for step in self.steps)
        steps = [step._replace(already=already) for step, already in zip(self.steps, met, strict=True)]
        facts = dict(self.facts)
        if any(map(_has_handle, self.steps)):
            facts |= {name: _handles(facts[name]) for name in ("reply_to", "thread", "replies") if facts.get(name)}
        return self._replace(changes=changes, steps=steps, facts=facts)

    def summary(self, *, alike: bool = False) -> str:
        """The changes and facts on one line, for a table. For `alike`, see `summarised`."""
        texts = {step.kind.body.name for step in self.steps if step.kind.body}
        stated = {name: value for name, value in self.facts.items() if isinstance(value, list) or not alike}
        facts = (f"{name} {in_sentence(value)}" for name, value in stated.items() if value)
        return "; ".join([*summarised(self.changes, alike=alike, texts=texts), *facts])


def _has_handle(step: Step) -> bool:
    return step.kind_name == "comment" and bool((step.after or step.before).get("issue", _NOTHING).value)


def _handles(uuids: Json) -> Json:
    return list(map(handle_of, uuids)) if isinstance(uuids, list) else handle_of(uuids)


def _first_words(step: Step, *, handles: bool) -> str | None:
    """What to call an object that has a text and no name."""
    body = step.kind.body
    text = body and (step.after or step.before or step.want).get(body.name, _NOTHING).shown
    if not (text and is_uuid(step.label)):
        return None
    return f"{_handles(step.label)} " * (handles and _has_handle(step)) + excerpt(
        re.sub(_MENTION, "@", text), _FIRST_WORDS
    )


def summarised(changes: Iterable[Row], *, alike: bool = False, texts: Container[str] = ()) -> Iterator[str]:
    """Each change in a few words: `priority 2 -> 4`, or `priority 4` where there was no value.

    `alike` leaves out what differs between objects that got the same change: `priority 4`, `labels +stale`. The fields
    named in `texts` are then only said to be edited.
    """
    for change in changes:
        name, before, after = change["field"], change["before"], change["after"]
        if not alike:
            yield f"{name} {'' if before is None else in_sentence(before) + ' -> '}{in_sentence(after)}"
        elif isinstance(before, list) and isinstance(after, list):
            added = [f"+{member}" for member in after if member not in before]
            yield " ".join([name, *added, *(f"-{member}" for member in before if member not in after)])
        elif name in texts:
            yield f"{name} edited"
        elif before is None and isinstance(after, str) and is_uuid(after):  # a new comment
            yield f"{name} added"
        elif name != "id":  # a move renumbers the object, and the row lists the new identifiers
            yield f"{name} {in_sentence(after)}"


def receipts(steps: Sequence[Step], *, predicted: bool = False) -> list[Receipt]:
    """With `predicted`, steps not yet sent show what they would do."""
    return [_receipt(own, predicted) for own in by_subject(steps).values()]


def what_stands(outcome: Outcome) -> Row:
    """What an error must say of a write that has landed, when it takes the place of the receipt."""
    found = receipts(outcome.steps)
    if len(found) == 1:
        return {"id": found[0].id, "changes": found[0].changes, "op": outcome.op}
    return {"id": [each.id for each in found], "changes": [each.changes for each in found], "op": outcome.op}


def _receipt(steps: list[Step], predicted: bool) -> Receipt:
    main = _main_step(steps)
    second_looks = {step.uuid: step.after or {} for step in steps if step.only_observes}
    changes, diffs = [], []
    facts: Row = {}
    for step in steps:
        after = _prediction(step) if predicted and step.state.unfinished else step.after
        if after and step.action is Action.CREATE:
            after = after | second_looks.get(step.uuid, {})
        if after is None or step.state is State.FAILED:
            continue
        if step.is_cascade or _is_below(step, main):
            if after != step.before:
                facts.setdefault(_name_of_cascade(step), []).append(step.label)
            continue
        if step.action is Action.CREATE and step is main:
            facts |= {name: shown for name in step.kind.shown_on_create if (shown := after.get(name, _NOTHING).shown)}
        if step.action in (Action.RESOLVE, Action.UNRESOLVE):
            facts["thread"] = step.label
        for name, old, new in _differences(step, after, whole=step is main):
            if isinstance(step.kind.fields.get(name), Markdown):
                diffs += [markdown.diff(old or "", new or "")] if step.action is Action.UPDATE else []
                old, new = (text and counted(len(text), "character") for text in (old, new))
            is_own = step.uuid == main.uuid and not step.kind.attached  # else the receipt's id is another object's
            prefix = "" if is_own or name == step.kind_name else f"{step.kind_name}."
            changes.append({"field": prefix + name, "before": old, "after": new})
    url = main.url if main.action is Action.CREATE else None
    return Receipt(name_of(main), changes, "\n".join(dict.fromkeys(diffs)) or None, url, steps, facts)


def _main_step(steps: Sequence[Step]) -> Step:
    """The step on the object that the receipt is about. In an undo, that object's sub-issues may come first."""
    candidates = [step for step in steps if not step.kind.attached]
    return next((step for step in candidates if step.label == step.subject), (candidates or steps)[0])


def _name_of_cascade(step: Step) -> str:
    if not step.kind.removal.takes_along:
        return "replaced"
    return "replies" if step.erases else f"sub_{step.kind_name}s"


def _is_below(step: Step, main: Step) -> bool:
    """Comments share the receipt of their issue, so one need not be below another."""
    is_other_of_kind = step.kind is main.kind and step.uuid != main.uuid and not step.kind.attached
    return is_other_of_kind and bool(step.kind.removal.takes_along) and step.action in CASCADING


def name_of(step: Step) -> str:
    """What hangs off an object is reported under that object."""
    if not step.kind.attached:
        return step.label
    owners = ((step.after or step.before).get(owner, _NOTHING).shown for owner in step.kind.owners)
    return str(next(filter(None, owners), step.subject))


def _prediction(step: Step) -> Snapshot:
    return {} if step.erases else step.before | step.want


def _differences(step: Step, after: Snapshot, *, whole: bool) -> Iterator[tuple[str, Json, Json]]:
    if not after:
        if step.before:
            yield step.kind_name, step.label, None
    elif step.kind.attached and step.only_joins and step.action in (Action.ARCHIVE, Action.UNARCHIVE):
        yield (
            (step.kind_name, step.label, None) if step.action is Action.ARCHIVE else (step.kind_name, None, step.label)
        )
    elif step.action is Action.CREATE and (step.kind.attached or not whole):
        yield step.kind_name, None, step.label
        given = (name for name in _SHOWN_OF_ADDED if name in step.want and name in after)
        yield from ((name, None, after[name].shown) for name in given if after[name].shown not in (None, step.label))
        yield from ((name, old.shown, after[name].shown) for name, old in step.before.items() if old != after[name])
    elif step.action is Action.CREATE:
        for name, value in after.items():
            if name != "id" and (value.shown or (value.shown == 0 and name in step.want)):
                yield name, None, value.shown
    else:
        for name, old in step.before.items():
            new = after.get(name, old)
            # A move swaps the state for the new team's namesake, which is no change to a reader.
            if old.value != new.value and not (step.kind.resent_with(step.want) and old.shown == new.shown):
                yield name, old.shown, new.shown


def _row(receipt: Receipt, outcome: Outcome) -> Row:
    proof = {"dry_run": True} if outcome.dry_run else {"verified": receipt.state is State.DONE}
    optional = {"already": receipt.already, "diff": receipt.diff, "url": receipt.url}
    if outcome.is_repeat:
        proof["repeat"] = True
        optional["now"] = repeats.changed_since(receipt.steps, outcome.nodes).get(receipt.id)
    present = {name: value for name, value in optional.items() if value}
    return {"id": receipt.id, **proof, "changes": receipt.changes, **receipt.facts, **present}


def of_outcome(outcome: Outcome) -> list[Receipt]:
    found = receipts(outcome.steps, predicted=outcome.dry_run)
    return [each._replace(facts=each.facts | outcome.facts.get(each.id, {})) for each in found]


def result(outcome: Outcome, *, batch: bool = False) -> Result:
    """One receipt, or the error that took its place; for a batch, every item's outcome."""
    found = of_outcome(outcome)
    errors = [_error(receipt, outcome) for receipt in found]
    if len(found) == 1 and not batch:
        if errors[0]:
            raise errors[0]
        row = _row(found[0], outcome)
        worded = _row(found[0].in_words(), outcome)
        short = {key: value for key, value in worded.items() if value or key not in found[0].facts}
        short |= {"diff": _shortened(row["diff"], outcome.op)} if "diff" in row else {}
        return Result(row | {"op": outcome.op}, brief=short | ({"op": outcome.op} if outcome.op else {}))
    rows: list[Row] = [
        _row(receipt, outcome) | {"op": outcome.op} | ({"error": _brief_error(error)} if error else {})
        for receipt, error in zip(found, errors, strict=True)
    ]
    failure = batch_failure([error for error in errors if error], len(found))
    if failure and outcome.op:
        written = [row for row, receipt in zip(rows, found, strict=True) if receipt.committed]
        failure.details |= {"op": outcome.op}
        if written:
            failure.details |= {
                "id": [row["id"] for row in written],
                "changes": sum(len(r["changes"]) for r in written),
            }
        unverified = [step for step in outcome.steps if step.state is State.UNVERIFIED]
        if any(receipt.worth_resending for receipt in found):
            failure.hint = f"lql retry {outcome.op}"
        elif overall(outcome.steps) is State.UNVERIFIED:
            failure.hint = _part_stands(unverified, f"lql log {outcome.op}", outcome.op)
    proof = "dry_run" if outcome.dry_run else "verified"
    brief = [
        {"id": receipt.id, proof: row[proof], "changes": receipt.in_words().summary() or None}
        | (
            {"diff": receipt.diff and _shortened(receipt.diff, outcome.op)}
            if any(other.diff for other in found)
            else {}
        )
        | ({"error": error and error.message} if failure else {})
        for receipt, row, error in zip(found, rows, errors, strict=True)
    ]
    above = without_empty({"op": outcome.op, "repeat": outcome.is_repeat})
    return Result(rows, above=above, brief=brief, failure=failure)


def grouped(outcome: Outcome) -> list[Row]:
    """One row for all the objects that changed alike, the largest group first. The journal has the earlier values."""
    groups: dict[tuple[bool, str, str | None], list[str]] = {}
    for receipt in of_outcome(outcome):
        error = receipt.error.message.replace(receipt.id, "ID") if receipt.error else None
        groups.setdefault(
            (receipt.state is State.DONE, receipt.in_words(handles=False).summary(alike=True), error), []
        ).append(receipt.id)
    any_failed = any(error for _, _, error in groups)
    return [
        {"count": len(ids), "verified": verified, "changes": changes or ("already so" if verified else None)}
        | ({"error": error} if any_failed else {})
        | {"ids": " ".join(ids)}
        for (verified, changes, error), ids in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def matches_of(outcome: Outcome) -> list[Row]:
    """The rows of a dry run: each match with its title, so that the selection can be judged, and what would change."""
    titles = {step.label: outcome.nodes[step.uuid].get("title") for step in outcome.steps if step.uuid in outcome.nodes}
    found = of_outcome(outcome)
    errors = {receipt.id: receipt.error.message for receipt in found if receipt.error}
    return [
        {"id": receipt.id, "dry_run": True, "title": titles.get(receipt.id)}
        | {"changes": receipt.in_words().summary() or (None if receipt.error else "already so")}
        | ({"error": errors.get(receipt.id)} if errors else {})
        for receipt in found
    ]


def _shortened(diff: str, op: int | None) -> str:
    """Replacing a long text must not cost its caller both versions in tokens."""
    if len(diff) <= _LONGEST_DIFF:
        return diff
    whole = f"lql log {op}" if op else "add --format json"
    return f"{diff[:_LONGEST_DIFF]}\n[{len(diff) - _LONGEST_DIFF} more characters: {whole}]"


def _brief_error(error: LqlError) -> Row:
    return {"type": error.fault.type, "subtype": error.fault.subtype, "message": error.message}


def _error(receipt: Receipt, outcome: Outcome) -> LqlError | None:
    error = receipt.error
    if error is None or (outcome.dry_run and receipt.state is not State.FAILED):
        return None
    if committed := receipt.committed:
        error.details |= {"id": receipt.id, "op": outcome.op, "changes": receipt.changes}
        error.details.setdefault("diff", receipt.diff)
        error.hint = _way_on(committed, error, outcome.op)
    if receipt.worth_resending:
        error.details["op"], error.hint = outcome.op, f"lql retry {outcome.op}"
    elif outcome.op and error.fault.type == "conflict":
        error.details["op"] = outcome.op
    return error


def _way_on(committed: Sequence[Step], error: LqlError, op: int | None) -> str:
    """The caller must not be sent back to a command that would make or add something a second time."""
    step = next((each for each in committed if each.error is error), committed[0])
    if error.fault is Fault.NOT_STORED and step.action is Action.CREATE and (mend := _update_line(step, error)):
        return f"It was made, so do not repeat it. To set what is missing: {mend}"
    if not any(each.wrote for each in committed):
        return f"See what is there: {view_line(step)}" + f". To send it again: lql retry {op}" * _can_resend(step)
    has_undo = not any(each.hooks.why_no_undo(each, op or 0, None) for each in committed)
    way_back = f". To take it back: lql undo {op}" * has_undo
    if error.fault.type != "conflict" and all(each.state is State.DONE for each in committed):
        rest = "Once the cause is gone, the same line does only the rest"
        return f"Part of the write stands. {rest}. See what is there: {view_line(step)}{way_back}"
    return _part_stands([step], view_line(step), op) + way_back


def _can_resend(step: Step) -> bool:
    return step.error is not None and step.error.fault is Fault.NOT_STORED and step.action is not Action.CREATE


def _part_stands(unverified: Sequence[Step], view: str, op: int | None) -> str:
    if all(map(_can_resend, unverified)):
        return f"Part of the write stands. See what is there: {view}. To send the rest again: lql retry {op}"
    return f"Part of the write stands, so do not repeat it. See what is there: {view}"


def _update_line(made: Step, error: LqlError) -> str | None:
    """The update that gives a new object the fields which Linear ignored, if a line can say them."""
    from shlex import join

    noun, has_view, ref = view_line(made).partition(" view ")
    flags = []
    for name in error.details.get("fields", ()):
        field, shown = made.kind.fields[name], made.want[name].shown
        if made.kind.attached or not (has_view and field.option) or field.create_only:
            return None
        if field is made.kind.body and len(shown) > _LONGEST_TEXT_IN_HINT:
            flags += [f"{field.option.flag}-file", "FILE"]
            continue
        flags += [word for each in (shown if field.is_many else [shown]) for word in (field.option.flag, str(each))]
    return f"{noun} update {ref} {join(flags)}" if flags else None
