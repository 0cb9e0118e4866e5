"""Status updates, which projects and initiatives have in the same form: posting one, and listing the past ones."""

from lql.issues import comments
from lql.linear import names
from lql.linear.client import Linear
from lql.model.command import Command
from lql.model.conditions.tree import equals
from lql.model.fields import Field, FieldValue, Flag, Markdown, Moment, period_filters
from lql.model.kind import Kind, Listing, Removal
from lql.model.kinds.common import BODY, ON_INITIATIVE, ON_PROJECT, health
from lql.model.name_rules import USER_NAMES
from lql.model.options import Option, Options
from lql.model.references import Reference
from lql.model.results import Result
from lql.model.words import fold
from lql.objects import lists, mutate
from lql.objects.crud import Noun
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.steps import Plan

HEALTH = Option(
    "health",
    health,
    "HEALTH",
    "onTrack, atRisk or offTrack; else it stays as it is",
    fits=lambda word: fold(word) in ("ontrack", "atrisk", "offtrack"),
)
_LINEARS_DEFAULT = "onTrack"


def _update_kind(name: str, root: str, owner: Reference) -> Kind:
    return Kind(
        name,
        root,
        [
            Field("id"),
            owner,
            Moment("created", "createdAt", "%Y-%m-%d %H:%M", filters=period_filters("created"), nullable=False),
            Reference("author", "user", "displayName", USER_NAMES, filter_key="user", nullable=False),
            Field("health", option=HEALTH, parse=health),
            Markdown("body", option=BODY),
            Flag("archived", "archivedAt", tracked=True),
            Field("url"),
        ],
        columns=f"{owner.name} created author health body",
        listing=Listing(newest_by="createdAt"),
        attached=True,
        shown_on_create="health",
        owners=owner.name,
        view=(f"{owner.name} updates {{{owner.name}}}",),
        removal=Removal("Archive", "archived", returns_object=True),
    )


PROJECT_UPDATE = _update_kind("status_update", "projectUpdate", ON_PROJECT)
INITIATIVE_UPDATE = _update_kind("initiative_update", "initiativeUpdate", ON_INITIATIVE)


def _plan_post(linear: Linear, kind: Kind, owned_by: Kind, ref: str, body: str, asked: str | None) -> Plan:
    """Post an update on the owner that `ref` names.

    Every update sets its owner's health, to on track unless it says otherwise. So with none `asked` the present one is
    sent, and the step's `before` holds it, for the receipt to show any change.
    """
    field = kind.reference(kind.owners[0])
    owner = names.fetch(linear, owned_by, ref, (f"id {field.label} health",))
    sent = asked or owner["health"] or _LINEARS_DEFAULT
    want = {field.name: field.value_of(owner), "body": FieldValue(body, body), "health": FieldValue(sent, sent)}
    step = steps.creating(kind, field.name_of(owner), want, f"{len(body)} characters")
    return Plan([step._replace(before={"health": FieldValue(owner["health"], owner["health"])})])


def commands(kind: Kind, owner: Noun) -> tuple[Command, Command]:
    """`NOUN post` and `NOUN updates`, for a project or an initiative."""
    noun, ref, example = owner.word, owner.ref, owner.example

    def post(session: Session, options: Options) -> Result:
        def plan() -> Plan:
            body = comments.body_of(session, options)
            return _plan_post(session.linear, kind, owner.kind, options[ref], body, options.get(HEALTH))

        return mutate.receipt(session, session.writer.run(plan))

    def past(session: Session, options: Options) -> Result:
        of_one = [equals(kind.fields[noun], word) for word in options.all(ref)]
        return lists.listed(lists.ObjectSelection(session, options, kind, also=of_one))

    posting = comments.commenting(
        f"{noun} post",
        f"Post a status update on the {noun}.",
        post,
        f'lql {noun} post {example} "Beta is out" --health onTrack',
        ref,
        HEALTH,
        does=(f"{kind.name} create",),
    )
    listing = Command(
        f"{noun} updates",
        f"List the status updates of one {noun} or of all, the newest first.",
        past,
        (f"lql {noun} updates {example}",),
        positional=(ref,),
        kind=kind,
    )
    return posting._replace(spare=(HEALTH,)), lists.list_command(listing)
