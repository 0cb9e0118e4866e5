"""Working copies: a text pulled into an agent's own folder, edited there, and pushed back."""

from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host import files
from lql.linear import names
from lql.model import values
from lql.model.command import AGENT, Command, Risk
from lql.model.hidden_text import marked, restored
from lql.model.issue import ISSUE
from lql.model.kind import Kind
from lql.model.kinds import kind_named
from lql.model.kinds.documents import DOCUMENT
from lql.model.kinds.projects import PROJECT_KIND
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.options import ID
from lql.objects.plan import text_edits
from lql.objects.plan.objects import Targets, Update, plan_update
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.compare import markdown
from lql.writes.journal import Copy
from lql.writes.steps import Plan

OF_PROJECT = Option("project", values.slug, "NAME", "pull a project's description instead")
OF_DOCUMENT = Option("document", values.slug, "NAME", "or a document", aliases="doc")
FILE = Option("file", values.name, "FILE", "a path that pull returned", aliases="path")
_BODY = "description"
_KIND_BY_OPTION: dict[Option[str], Kind] = {ID: ISSUE, OF_PROJECT: PROJECT_KIND, OF_DOCUMENT: DOCUMENT}


def _scratch(session: Session, options: Options) -> Result:
    folder = str(session.scratch_folder())
    return Result({"path": folder}, text=folder)


def _pull(session: Session, options: Options) -> Result:
    given = [option for option in _KIND_BY_OPTION if option in options]
    if len(given) != 1:
        hint = "lql pull PROD-42, or lql pull --project NAME, or lql pull --document NAME"
        raise LqlError(Fault.MISSING_ARGUMENT, "Name one thing to pull.", param="ID", hint=hint)
    kind = _KIND_BY_OPTION[given[0]]
    body = kind.fields[_BODY]
    node = names.fetch(session.linear, kind, options[given[0]], kind.selection([body]))
    label, text = str(kind.label.shown(node)), body.stored(node)
    folder = session.scratch_folder()
    path = files.write_new(
        folder, f"{files.safe_name(label)}.md", (marked(text) + "\n" * bool(text)).encode()
    ).resolve()
    session.writer.journal.remember_copy(path, Copy(kind.name, node["id"], label, text))
    return Result({"id": label, "path": str(path)})


def _push(session: Session, options: Options) -> Result:
    from shlex import join

    path = session.path(options[FILE]).resolve()
    text = files.read_text(path).rstrip("\n")
    try:
        copy = session.writer.journal.copy(path)
        if copy is None:
            instead = join(["lql", "update", "ID", "--description-file", options[FILE]])
            hint = f"To replace a description with it: {instead}"
            raise LqlError(Fault.INVALID_VALUE, f"{path} did not come from lql pull.", given=options[FILE], hint=hint)
        if copy.base and not text.strip():  # an empty file is far more often a failed edit than meant
            noun = [] if copy.kind == ISSUE.name else [copy.kind]
            hint = f"To erase the text: {join(['lql', *noun, 'update', copy.label, '--clear', 'description'])}"
            raise LqlError(Fault.INVALID_VALUE, f"{path} is empty.", given=options[FILE], hint=hint)
        return _push_text(session, path, copy, restored(text, copy.base))
    except LqlError as error:
        error.details["draft"] = str(path)
        raise


def _push_text(session: Session, path: Path, copy: Copy, text: str) -> Result:
    from shlex import join

    kind, linear, writer = kind_named(copy.kind), session.linear, session.writer
    pull = join(["lql", "pull", *([] if kind is ISSUE else [f"--{kind.name}"]), copy.label])
    hint = f"Your file is untouched. Pull again, and redo your edits there: {pull}"

    def remember(base: str, pushed: str | None) -> None:
        if not writer.dry_run:
            writer.journal.remember_copy(path, copy._replace(base=base, pushed=pushed))

    def plan() -> Plan:
        edit = text_edits.replace_pulled(copy.base, copy.pushed, text, hint)
        update = Update(linear, kind, [], [edit], warn=mutate.on_detaching(session))
        planned = plan_update(linear, Targets(kind, [copy.uuid]), update)
        remember(kind.fields[_BODY].stored(planned.nodes[0]), text)  # if no reply comes, the next push knows this text
        return planned

    writer.carries(text.encode())
    outcome = writer.run(plan, [steps.lock_key(kind, copy.label)])
    result = mutate.receipt(session, outcome)
    stored = kind.fields[_BODY].stored(outcome.nodes[copy.uuid])
    # Now the file can be edited and pushed again. A text that has moved on since an earlier run's push is not its base.
    remember(stored if markdown.same_rendering(stored, text) else text, None)
    return result


PULL = Command(
    "pull",
    "Write a description to a new Markdown file in the scratch folder, to edit and push back.",
    _pull,
    ("lql pull PROD-42", "lql pull --project Tokamak"),
    (OF_PROJECT, OF_DOCUMENT, AGENT),
    positional=(ID,),
)
COMMANDS = (
    Command(
        "scratch",
        "Print the private folder of LQL_AGENT, or a fresh one.",
        _scratch,
        ("lql scratch --agent worker",),
        (AGENT,),
        offline=True,
    ),
    PULL,
    Command(
        "push",
        "Send a pulled file back. If Linear's text changed since the pull, exit 6 with that change.",
        _push,
        ("lql push FILE",),
        (mutate.DETACH_COMMENTS,),
        positional=(FILE,),
        required=(FILE,),
        risk=Risk.WRITE,
    ),
)
