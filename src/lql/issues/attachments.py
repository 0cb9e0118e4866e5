"""Links and files on an issue."""

from pathlib import Path
from shlex import join

from lql.errors import Fault, LqlError
from lql.host import files
from lql.issues import attachment_steps
from lql.linear import names, storage
from lql.model import values
from lql.model.command import AGENT, Command, Risk
from lql.model.issue import ISSUE
from lql.model.kinds.links import ATTACHMENT
from lql.model.options import Option, Options
from lql.model.results import Result, Row, batch_failure
from lql.model.selections import Node, merged
from lql.model.words import in_sentence, separate_urls
from lql.objects import mutate
from lql.objects.attached_files import is_link, read_file
from lql.objects.options import ID
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.send.uploads import Uploads
from lql.writes.steps import Plan, Step

SOURCE = Option("source", values.name, "URL|FILE", "a link, or a file to upload", aliases="url file link path")
TITLE = Option("title", values.line(2048), "TEXT", "what to call it", aliases="name", shared={"t": None})
WHICH = Option("attachment", values.name, "URL|TITLE", "which attachments", aliases="url link title name", many=True)


def _attach(session: Session, options: Options) -> Result:
    source = options[SOURCE]
    if is_link(source) and (urls := separate_urls(source))[1:]:
        hint = join(["lql", "update", options[ID], *(word for url in urls for word in ("--link", url))])
        message = f"That is {len(urls)} links, and attach takes one."
        raise LqlError(Fault.INVALID_VALUE, message, given=source, hint=hint)
    uploads = Uploads(session.writer, [] if is_link(source) else [read_file(session, source)])

    def plan() -> Plan:
        selection = merged([*ISSUE.write_selection(), *attachment_steps.SELECTION])
        issue = names.fetch(session.linear, ISSUE, options[ID], selection)
        title = options.get(TITLE) or next((file.name for file in uploads.files), None)
        return uploads.plan(lambda urls: Plan(_attaching(issue, urls[0] if urls else source, title), [issue]))

    return mutate.receipt(session, session.writer.run(plan))


def _attaching(issue: Node, url: str, title: str | None) -> list[Step]:
    as_it_is = steps.unchanged(ISSUE, issue)._replace(already=attachment_steps.already(issue, {url: title}))
    return attachment_steps.attaching(issue["identifier"], issue, {url: title}) or [as_it_is]


def _detach(session: Session, options: Options) -> Result:
    def plan() -> Plan:
        issue = names.fetch(session.linear, ISSUE, options[ID], [*ISSUE.write_selection(), *attachment_steps.SELECTION])
        chosen = {link["id"]: link for word in options.all(WHICH) for link in [_attachment_named(word, issue)]}
        return Plan([steps.removing(ATTACHMENT, link, issue["identifier"]) for link in chosen.values()], [issue])

    return mutate.receipt(session, session.writer.run(plan))


def _attachment_named(word: str, issue: Node) -> Node:
    """Return the issue's one attachment with that URL, UUID or title. A title matches in any letter case."""
    links, identifier = issue["attachments"]["nodes"], issue["identifier"]
    found = (
        [link for link in links if word in (link["url"], link["id"])]
        or [link for link in links if word.rstrip("/") == link["url"].rstrip("/")]
        or [link for link in links if word.casefold() == link["title"].casefold()]
    )
    if len(found) == 1:
        return dict(found[0])
    listed = "; ".join(f"{in_sentence(link['title'])} {link['url']}" for link in found or links) or "none"
    if found:
        message = f"{identifier} has {len(found)} attachments called {word!r}: {listed}"
        raise LqlError(Fault.AMBIGUOUS_NAME, message, given=word, hint="Name the one to remove by its URL.")
    message = f"{identifier} has no attachment {word!r}. It has: {listed}"
    raise LqlError(Fault.NO_SUCH_OBJECT, message, given=word, hint=f"lql view {identifier} --fields links")


def _download(session: Session, options: Options) -> Result:
    linear = session.linear
    selection = ISSUE.selection(ISSUE.fields[name] for name in ("description", "comments", "links"))
    issue = names.fetch(linear, ISSUE, options[ID], selection)
    texts = [issue["description"] or "", *(comment["body"] for comment in ISSUE.fields["comments"].shown(issue))]
    found = [upload for text in texts for upload in storage.uploads_in(linear, text)]
    links = [storage.Upload(link["url"], link["title"]) for link in issue["attachments"]["nodes"]]
    uploads = {upload.url: upload for upload in found + links if storage.is_stored(linear, upload.url)}
    folder = session.scratch_folder() if uploads else Path()
    rows: list[Row] = []
    errors = []
    for upload in uploads.values():
        try:
            response = storage.download(linear, upload.url)
            name = _file_name(upload.name, response.headers.get("content-type", ""))
            rows.append({"path": str(files.write_new(folder, name, response.body)), "bytes": len(response.body)})
        except LqlError as error:
            errors.append(error)
            rows.append({"url": upload.url, "error": error.message})
    return Result(rows, "files", {"issue": issue["identifier"]}, failure=batch_failure(errors, len(rows)))


def _file_name(label: str, content_type: str) -> str:
    import mimetypes

    name = files.safe_name(label)
    return name if "." in name else name + (mimetypes.guess_extension(content_type.partition(";")[0]) or "")


ATTACH = Command(
    "attach",
    "Attach a link, or upload a file, which stays private to the workspace.",
    _attach,
    ('lql attach PROD-42 https://example.com/pull/7 --title "The fix"',),
    (TITLE,),
    positional=(ID, SOURCE),
    required=(ID, SOURCE),
    risk=Risk.WRITE,
    does=("attachment create",),
)
COMMANDS = (
    ATTACH,
    Command(
        "detach",
        "Remove attachments from an issue. What they link to is left alone.",
        _detach,
        ("lql detach PROD-42 https://example.com/pull/7",),
        positional=(ID, WHICH),
        required=(ID, WHICH),
        risk=Risk.DESTRUCTIVE,
        does=("attachment delete",),
    ),
    Command(
        "download",
        "Save the uploads in an issue's description, comments and attachments to the scratch folder.",
        _download,
        ("lql download PROD-42",),
        (AGENT,),
        positional=(ID,),
        required=(ID,),
    ),
)
