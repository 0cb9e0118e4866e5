"""Edits to part of a stored text. Each is a function from text to text that fails rather than guess."""

import re
from collections.abc import Callable

from lql.errors import Fault, LqlError
from lql.writes.compare import markdown

Edit = Callable[[str], str]
# Fenced code comes first, so that an example of a task inside it is passed over.
_TASK = (
    r"(?m)^[ \t]*(?P<fence>```+|~~~+)[^`\n]*$(?s:.*?)^[ \t]*(?P=fence)"
    r"|^[ \t>]*(?:[-*+]|\d+[.)]) +\[(?P<mark>[ xX])\] +(?P<task>.*)$"
)


def replace(old: str, new: str, *, everywhere: bool) -> Edit:
    def edit(text: str) -> str:
        first = text.find(old)
        if first < 0:
            raise _not_found("old", old, text.splitlines())
        if not everywhere and text.find(old, first + 1) >= 0:  # overlapping matches count too
            count = max(text.count(old), 2)
            hint = "Add neighbouring words to make it unique, or add --replace-all."
            raise LqlError(
                Fault.TEXT_MISMATCH, f"The text occurs {count} times.", hint=hint, field="old", given=old, count=count
            )
        return text.replace(old, new)

    return edit


def append(addition: str) -> Edit:
    return lambda text: _paragraphs(text, addition)


def prepend(addition: str) -> Edit:
    return lambda text: _paragraphs(addition, text)


def rewrite(base: str, pushed: str | None, text: str, hint: str) -> Edit:
    """The whole text, if what is stored is still the `base` that it was made from, or what was `pushed` over that."""

    def edit(stored: str) -> str:
        if markdown.same_rendering(text, stored):
            return stored
        if stored != base and not (pushed and markdown.same_rendering(pushed, stored)):
            message = "Linear's text has changed since the pull."
            raise LqlError(Fault.CHANGED_SINCE, message, hint=hint, diff=markdown.diff(base, stored))
        return text

    return edit


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())


def tick(task: str, *, checked: bool) -> Edit:
    """The task is named by its whole text or by a part that only it has."""
    field, wanted = "check" if checked else "uncheck", _plain(task)

    def edit(text: str) -> str:
        tasks = [found for found in re.finditer(_TASK, text) if found["mark"]]
        texts = {found: _plain(found["task"]) for found in tasks}
        matches = [t for t in tasks if texts[t] == wanted] or [t for t in tasks if wanted and wanted in texts[t]]
        if not matches:
            raise _not_found(field, task, [found["task"] for found in tasks])
        if len(matches) > 1:
            message = f"{len(matches)} tasks match: {'; '.join(found['task'][:60] for found in matches[:4])}"
            raise LqlError(Fault.TEXT_MISMATCH, message, hint="Give more of the task's text.", field=field, given=task)
        (found,) = matches
        if (found["mark"] != " ") == checked:
            return text
        return text[: found.start("mark")] + ("x" if checked else " ") + text[found.end("mark") :]

    return edit


def _plain(task: str) -> str:
    """A task without its box and its markup, which Linear rewrites and callers leave out."""
    unboxed = re.sub(r"^\s*(?:[-*+] +)?\[[ xX]\] +", "", task)
    return re.sub(r"\]\([^)]*\)|[\\`*_\[\]]", "", unboxed).strip().casefold()


def _not_found(field: str, wanted: str, lines: list[str]) -> LqlError:
    hint = "Linear rewrites Markdown, so copy from the stored text; `nearest` is its closest passage."
    passage = _nearest_passage(wanted, lines)
    if passage is None:
        return LqlError(
            Fault.TEXT_MISMATCH, "There is no such text to match.", hint="Add it with --append.", field=field
        )
    return LqlError(
        Fault.TEXT_MISMATCH, "The text was not found.", hint=hint, field=field, given=wanted, nearest=passage
    )


def _nearest_passage(wanted: str, lines: list[str]) -> str | None:
    """The run of lines that shares the most letter triples with `wanted`."""

    def triples(text: str) -> set[str]:
        text = text.casefold()
        return {text[i : i + 3] for i in range(len(text))}

    sought, height = triples(wanted), min(wanted.strip().count("\n") + 1, 20)
    scores = [len(sought & triples(line)) for line in lines]
    starts = [index for index, line in enumerate(lines) if line.strip()]
    if not starts:
        return None
    best = max(starts, key=lambda index: sum(scores[index : index + height]))
    return "\n".join(lines[best : best + height])[:600]
