"""Working copies: a text pulled into an agent's own folder, edited there, and pushed back."""

from lql.commands import changing
from lql.commands.arguments import ID
from lql.commands.session import Session
from lql.errors import Fault, LqlError
from lql.host import files
from lql.linear import names
from lql.model import values
from lql.model.command import Command, Shortcut
from lql.model.fields import Kind
from lql.model.issue import ISSUE
from lql.model.kinds import DOCUMENT, KINDS, PROJECT_KIND
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.writes import edits, planning, steps
from lql.writes.journal import Copy
from lql.writes.planning import Targets, Update

OF_PROJECT = Option("project", values.slug, "NAME", "pull a project's description instead")
OF_DOCUMENT = Option("document", values.slug, "NAME", "or a document", aliases="doc")
FILE = Option("file", values.name, "FILE", "a path that pull returned", aliases="path")
_SOURCES: dict[Option[str], Kind] = {ID: ISSUE, OF_PROJECT: PROJECT_KIND, OF_DOCUMENT: DOCUMENT}


def _scratch(session: Session, options: Options) -> Result:
    folder = str(session.state.scratch(session.settings.agent))
    return Result({"path": folder}, text=folder)


def _pull(session: Session, options: Options) -> Result:
    given = [option for option in _SOURCES if option in options]
    if len(given) != 1:
        hint = "lql pull PROD-42, or lql pull --project NAME, or lql pull --document NAME"
        raise LqlError(Fault.MISSING_ARGUMENT, "Name one thing to pull.", param="ID", hint=hint)
    kind = _SOURCES[given[0]]
    body = kind.fields["description"]
    node = names.fetch(session.linear, kind, options[given[0]], kind.selection([body]))
    label, text = str(kind.label.shown(node)), body.stored(node)
    folder = session.state.scratch(session.settings.agent)
    path = files.write_new(folder, f"{files.safe_name(label)}.md", (text + "\n" * bool(text)).encode()).resolve()
    session.writer.journal.remember_copy(path, Copy(kind.name, node["id"], label, text))
    return Result({"id": label, "path": str(path)})


def _push(session: Session, options: Options) -> Result:
    from shlex import join

    path, writer = session.path(options[FILE]).resolve(), session.writer
    text, copy = files.read_text(path).rstrip("\n"), writer.journal.copy(path)
    if copy is None:
        hint = f"To replace a description with it: {join(['lql', 'update', 'ID', '--description-file', options[FILE]])}"
        raise LqlError(Fault.INVALID_VALUE, f"{path} did not come from lql pull.", given=options[FILE], hint=hint)
    kind, linear = KINDS[copy.kind], session.linear
    pull = join(["lql", "pull", *([] if kind is ISSUE else [f"--{kind.name}"]), copy.label])
    edit = edits.rewrite(copy.base, text, f"Your file is untouched. Pull again, and redo your edits there: {pull}")
    targets = Targets(kind, [copy.uuid])
    outcome = writer.run(
        lambda: planning.plan_update(linear, targets, Update(linear, kind, [], [edit])),
        [steps.lock_key(kind, copy.label)],
    )
    result = changing.receipt(session, outcome)
    if not outcome.dry_run:  # the copy is in step again, so it can be edited and pushed once more
        writer.journal.remember_copy(
            path, copy._replace(base=kind.fields["description"].stored(outcome.nodes[copy.uuid]))
        )
    return result


PULL = Command(
    "pull",
    "Write a description to a new Markdown file in the scratch folder, to edit and push back.",
    _pull,
    ("lql pull PROD-42", "lql pull --project Tokamak"),
    (OF_PROJECT, OF_DOCUMENT),
    positional=(ID,),
)
COMMANDS = (
    Command(
        "scratch", "Print the private folder of LQL_AGENT, or a fresh one.", _scratch, ("lql scratch --agent worker",)
    ),
    PULL,
    Command(
        "push",
        "Send a pulled file back. If Linear's text changed since the pull, exit 6 with that change.",
        _push,
        ("lql push PROD-42.md",),
        positional=(FILE,),
        required=(FILE,),
        writes=True,
        also=("project push", "document push"),
    ),
)
SHORTCUTS = (Shortcut(("project pull",), PULL, rest=OF_PROJECT), Shortcut(("document pull",), PULL, rest=OF_DOCUMENT))
