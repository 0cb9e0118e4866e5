"""Edits to part of a stored text. Each is a function from text to text, which fails rather than guess."""

import re
from collections.abc import Callable, Sequence

from lql.errors import Fault, LqlError
from lql.model.hidden_text import restored
from lql.model.sections import FENCED_CODE, find_section, sections
from lql.writes.compare import markdown

Edit = Callable[[str], str]
# Fenced code comes first, so that an example of a task inside it is passed over.
_TASK = rf"{FENCED_CODE}|^[ \t>]*(?:[-*+]|\d+[.)]) +\[(?P<mark>[ xX])\] +(?P<task>.*)$"


def replace(old: str, new: str, *, everywhere: bool) -> Edit:
    """Replace a passage that occurs once, as it is stored or as it was sent before Linear respelt it."""

    def edit(text: str) -> str:
        return replaced(text, restored(old, text), restored(new, text))

    def replaced(text: str, old: str, new: str) -> str:
        from lql.objects.plan.passages import find_passage

        matches = find_passage(text, old, everywhere=everywhere)
        if not matches:
            raise _not_found("old", old, text.splitlines())
        if not everywhere and (count := len(matches)) > 1:
            hint = "Add neighbouring words to make it unique, or add --replace-all."
            raise LqlError(
                Fault.TEXT_MISMATCH, f"The text occurs {count} times.", hint=hint, field="old", given=old, count=count
            )
        parts, at = [], 0
        for match in matches:
            if match.start >= at:  # of two that overlap, the first is replaced
                replacement = _without_shared_indent(new, old, text[match.start])
                parts += [text[at : match.start], match.kept_before, replacement, match.kept_after]
                at = match.end
            elif match.end == at and (gap := len(parts[-1]) - len(old) - len(match.kept_after)) >= 0:
                parts[-1:] = [parts[-1][:gap], new, match.kept_after]  # again in the same link, as in its target
        return "".join([*parts, text[at:]])

    return edit


def _without_shared_indent(new: str, old: str, first_matched: str) -> str:
    """Where a list item matched without its indent, the stored indent stays, so the new text must not add its own."""
    indent = old[: len(old) - len(old.lstrip(" \t"))]
    return new if first_matched.isspace() else new.removeprefix(indent)


def append(addition: str) -> Edit:
    return lambda text: _as_paragraphs(text, addition)


def prepend(addition: str) -> Edit:
    return lambda text: _as_paragraphs(addition, text)


def within_section(heading: str, edits: Sequence[Edit]) -> Edit:
    """Apply the edits to the body of one section. Its heading and the rest of the text stay as they are."""

    def edit(text: str) -> str:
        section = find_section(text, restored(heading, text))
        body = edited = text[section.body_start : section.end].strip("\n")
        for each in edits:
            edited = each(edited)
        return text if edited == body else _as_paragraphs(text[: section.body_start], edited, text[section.end :])

    return edit


def replace_section(heading: str, replacement: str) -> Edit:
    """Replace the body of one section. A replacement that opens with a heading of its rank replaces the heading too.

    So what `view --section` printed can be edited and sent back.
    """

    def edit(text: str) -> str:
        section, new = find_section(text, restored(heading, text)), restored(replacement, text).strip("\n")
        opening = next((each for each in sections(new) if each.start == 0), None)
        has_heading = opening is not None and (opening.rank <= section.rank or opening.title == section.title)
        start = section.start if has_heading else section.body_start
        if markdown.same_rendering(new, text[start : section.end]):
            return text
        return _as_paragraphs(text[:start], new, text[section.end :])

    return edit


def replace_pulled(pulled: str, last_pushed: str | None, text: str, hint: str) -> Edit:
    """Replace the whole text, if Linear still holds what was pulled, or what an unconfirmed push put in its place."""

    def edit(stored: str) -> str:
        if markdown.same_rendering(text, stored):
            return stored
        if stored != pulled and not (last_pushed and markdown.same_formatting(last_pushed, stored)):
            message = "Linear's text has changed since the pull."
            raise LqlError(Fault.CHANGED_SINCE, message, hint=hint, diff=markdown.diff(pulled, stored))
        return text

    return edit


def _as_paragraphs(*parts: str) -> str:
    kept = [part.strip("\n") for part in parts if part.strip()]
    for part in kept[:-1]:
        if any(code.end() > len(part) for code in re.finditer(FENCED_CODE, f"{part}\n\n.", re.MULTILINE)):
            message = "A code fence is left open, so the text after it would become code."
            raise LqlError(Fault.TEXT_MISMATCH, message, hint="End the code with a line of ```.")
    return "\n\n".join(kept)


def tick(task: str, *, checked: bool) -> Edit:
    """Tick or untick the task that has this text, or else the only one that has these whole words."""
    field = "check" if checked else "uncheck"

    def edit(text: str) -> str:
        wanted = _task_words(restored(task, text))
        tasks = [found for found in re.finditer(_TASK, text, re.MULTILINE) if found["mark"]]
        texts = {found: _task_words(found["task"]) for found in tasks}
        whole_words = rf"(?<![\w-]){re.escape(wanted)}(?![\w-]|\.\d)"
        matches = [t for t in tasks if texts[t] == wanted]
        matches = matches or [t for t in tasks if wanted and re.search(whole_words, texts[t], re.ASCII)]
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


def unticked(text: str) -> list[str]:
    return [found["task"] for found in re.finditer(_TASK, text, re.MULTILINE) if found["mark"] == " "]


def _task_words(task: str) -> str:
    """Return a task without its box and its markup, which Linear rewrites and callers leave out."""
    unboxed = re.sub(r"^\s*(?:[-*+] +)?\[[ xX]\] +", "", task)
    return re.sub(r"\]\([^)]*\)|[\\`*_\[\]]", "", unboxed).strip().casefold()


def _not_found(field: str, wanted: str, lines: list[str]) -> LqlError:
    hint = "Copy the passage from the stored text; `nearest` is the closest one there."
    passage = _nearest_passage(wanted, lines)
    if passage is None:
        return LqlError(
            Fault.TEXT_MISMATCH, "There is no such text to match.", hint="Add it with --append.", field=field
        )
    return LqlError(
        Fault.TEXT_MISMATCH, "The text was not found.", hint=hint, field=field, given=wanted, nearest=passage
    )


def _nearest_passage(wanted: str, lines: list[str]) -> str | None:
    """Return the run of lines that shares the most three-letter sequences with `wanted`."""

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
