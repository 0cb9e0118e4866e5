"""Uploading the files of a write, which comes before the steps that refer to them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import storage
from lql.linear.client import Backoff, never_ran
from lql.linear.query_builder import Argument, Document
from lql.model.words import in_sentence
from lql.writes.steps import Plan
from lql.writes.writer import Writer


class File(NamedTuple):
    name: str
    content_type: str
    content: bytes


class Uploads:
    """The files of one write. Each is uploaded once, however often the write is planned."""

    def __init__(self, writer: Writer, files: Sequence[File]) -> None:
        self._writer, self.files = writer, files
        self._urls: list[str] = []
        if files:
            writer.uploads_files = True
            writer.carries(b"".join(file.content for file in files))

    def plan(self, plan_with: Callable[[Sequence[str]], Plan]) -> Plan:
        """Plan with the files' URLs. Their names stand in at first, so that a refusal or a repeat uploads nothing."""
        if len(self._urls) == len(self.files):
            return plan_with(self._urls)
        stand_ins = [file.name.replace(" ", "%20") for file in self.files]
        return plan_with(stand_ins)._replace(upload=partial(self._upload, plan_with, stand_ins))

    def _upload(self, plan_with: Callable[[Sequence[str]], Plan], stand_ins: Sequence[str]) -> Plan:
        self._urls = [_store(self._writer, file) for file in self.files]
        self._writer.note_uploads(dict(zip(self._urls, stand_ins, strict=True)))
        return plan_with(self._urls)


def _store(writer: Writer, file: File) -> str:
    """Store a file privately and return its URL. Until a step attaches it, nothing in the workspace shows it."""
    name, content_type, content = file
    document = Document("mutation")
    call = document.call(
        "fileUpload",
        contentType=Argument("String!", content_type),
        filename=Argument("String!", name),
        size=Argument("Int!", len(content)),
        makePublic=Argument("Boolean", False),
    )
    alias = document.add(f"{call}{{success uploadFile{{uploadUrl assetUrl headers{{key value}}}}}}")
    backoff = Backoff(writer.linear)
    while never_ran(reply := writer.linear.mutate(document.text, document.variables)) and backoff.wait(reply):
        pass
    if reply.problems or reply.data is None:
        raise reply.failure()
    place = reply.data[alias]["uploadFile"]
    if not (reply.data[alias]["success"] and place):
        raise LqlError(Fault.REFUSED, f"Linear gave no place to upload {in_sentence(name)}.", hint="Run it again.")
    headers = {"Content-Type": content_type} | {header["key"]: header["value"] for header in place["headers"]}
    storage.put(writer.linear, place["uploadUrl"], headers, content)
    return str(place["assetUrl"])
