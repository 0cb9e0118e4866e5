"""What people and trackers call their columns, states and priorities. All words are as `records.plain` gives them."""

import re
from collections.abc import Collection

from lql.imports.records import plain
from lql.model.values import CLOSED_TYPES


def _of_an_item(*endings: str) -> str:
    nouns = ("issue", "task", "ticket", "item", "workitem", "card", "story", "userstory", "bug", "backlog", "feature")
    return " ".join([*endings, *(noun + ending for noun in nouns for ending in endings)])


BOARD_COLUMNS = "sectioncolumn listname"
"""The headings under which Asana and Trello give the column that a card is in."""
COLUMNS = {
    "id": f"issuekey identifier ref {_of_an_item('id', 'key')} {_of_an_item('number', '#')} no nr num code wbs "
    "clavedeincidencia chavedaitem vorgangsschlussel cledeticket",
    "alias": "epicname iddelaincidencia iddaitem vorgangsid iddeticket",
    "title": f"{_of_an_item('title', 'summary', 'name')} subject task issue item workitem backlogitem ticket story "
    "userstory feature todo action actionitem actionitems actionpoint todoitem title1 titulo titre titel "
    "resumen resumo resume zusammenfassung tarea tarefa tache aufgabe",
    "description": f"{_of_an_item('description', 'content')} body desc details notes "
    "descripcion descricao beschreibung",
    "state": f"status state currentstatus currentstate {_of_an_item('status', 'state')} "
    f"column stage estado etat statut {BOARD_COLUMNS}",
    "category": "statuscategory statetype categoriadeestado categoriadostatus categoriedetat statuskategorie",
    "resolution": "resolution statereason closereason resolucion resolucao losung",
    "done": "done isdone complete duecomplete",
    "progress": "percentcomplete percentcompleted percentdone completepercent donepercent progress progresspercent "
    "completion",
    "priority": f"{_of_an_item('priority')} prio pri moscow prioridad prioridade priorite prioritat",
    "assignee": "assignee assignees assignedto assigneeemail assigned assign owner members resourcenames responsible "
    "ownedby person responsable responsavel personneassignee personaasignada bearbeiter zugewieseneperson",
    "labels": "labels label tags tag etiquetas etiquettes stichworter",
    "estimate": f"storypoints storypointestimate points sp {_of_an_item('estimate')} estimatepoints size effort",
    "due": "due duedate dueon dueat deadline targetdate finish finishdate enddate dueby targetfinish targetend "
    "targetcompleted targetclosed "
    "datedecheance datalimite fechadevencimiento falligkeitsdatum",
    "created": "created createdat createdon createddate datecreated creationdate createdtime "
    "creation creada criado erstellt",
    "completed": "completed completedat completedon completeddate closed closedat closeddate resolved resolvedat "
    "acceptedat finished finishedat iscompleted iscomplete isclosed donedate resolutiondate "
    "actualfinish actualend actualcompleted actualclosed resolu resolvido resuelta",
    "canceled": "canceled cancelled canceledat",
    "archived": "archived archivedat isarchived",
    "deleted": "deleted deletedat trashed",
    "project": "project",
    "milestone": "milestone projectmilestone",
    "parent": "parent parentid parentkey parentissue parentitem parenttask parenttaskid parentref parentnumber "
    "childof subtaskof epiclink "
    "epicid epickey epic principal pai ubergeordnet",
    "blocked_by": "blockedby isblockedby dependson dependencies dependency depends deps blockers predecessors "
    "prerequisites requires dependencyids dependsonids blockedbydependencies dependencias blockedon dependenton "
    "dependsupon",
    "blocks": "blocks blocking isblocking blockingdependencies",
    "related": "related relatedto relatesto relatedissues relatedtasks",
    "duplicate_of": "duplicateof",
    "comments": "comment comments commentaire comentario kommentar",
}
"""For each part of an issue, its ordinary headings. Where a file has several, the first one here is meant."""
PART_OF = {word: part for part, words in COLUMNS.items() for word in words.split()}
MAYBE_TITLES = (
    "actions actionrequired nextaction nextstep nextsteps followup todos activity deliverable request topic problem "
    "chore job work what assignment commitment idea"
)
FROM_SEVERAL = {"alias", "labels", "parent", "blocked_by", "blocks", "related", "duplicate_of", "comments"}
"""The parts to which every column that fits contributes."""

_USUAL_STATES = {
    "triage": "triage",
    "backlog": "backlog",
    "unstarted": "todo open opened new pending notstarted unstarted",
    "started": "inprogress started doing wip",
    "completed": "done closed complete completed",
    "canceled": "canceled cancelled",
}
_OTHER_STATES = {
    "triage": "needstriage inbox",
    "backlog": "deferred icebox later someday idea proposed future onhold hold paused parked postponed draft",
    "unstarted": "ready planned reopened selected selectedfordevelopment next blocked waiting pinned notdone committed "
    "incomplete pendiente porhacer tareasporhacer pendente afazer tarefaspendentes itenspendentes "
    "afaire offen zuerledigen",
    "started": "active review inreview codereview underreview testing intesting intest qa inqa indevelopment indev "
    "workingonit ongoing partial hooked encurso enprogreso emandamento encours inarbeit inbearbeitung",
    "completed": "resolved fixed finished shipped released deployed delivered merged implemented verified "
    "hecho finalizada finalizado completado terminado listo concluido concluida itensconcluidos feito termine "
    "terminee fini erledigt fertig 完了 完成 已完成 완료 готово",
    "canceled": "wontdo wontfix notplanned duplicate rejected declined invalid obsolete abandoned dropped removed "
    "cannotreproduce notabug outofscope superseded descoped skipped archived cancelado annule abgebrochen "
    "willnotfix willnotdo wontimplement dup dupe notneeded nolongerneeded notapplicable worksasdesigned "
    "notaproblem notanissue cantreproduce notreproducible worksforme asdesigned bydesign withdrawn notdoing "
    "wontbedone discarded aborted void voided scrapped notrequired nolongerrequired nolongerrelevant cantdo "
    "cannotdo outofdate outdated timedout stale",
    "deleted": "deleted tombstone trashed",
}
_STATES = {
    plain(word): kind for table in (_USUAL_STATES, _OTHER_STATES) for kind in table for word in table[kind].split()
}
_USUAL = {word for words in _USUAL_STATES.values() for word in words.split()}
_YES = {"yes", "y", "true", "x", "1", "done", "checked", "100"}
_TICKS = "✅✔✓☑"

_PRIORITY_WORDS = (
    "none nopriority unprioritized undefined",
    "urgent highest top mostimportant mosturgent critical blocker showstopper veryhigh immediate "
    "critica critique urgente",
    "high h major must musthave alta haute hoch",
    "medium med m normal moderate should shouldhave media moyenne mittel",
    "low l lowest leastimportant leasturgent minor trivial verylow could couldhave nicetohave baja baixa basse niedrig",
)
_PRIORITIES = {word: level for level, words in enumerate(_PRIORITY_WORDS) for word in words.split()}
_LOWEST = 4


def state_type(word: str) -> str | None:
    """The type of state that a status stands for, or `deleted`. Only a plain word closes: `Done?` is unknown."""
    rest = re.sub(r"(?i)^(?:closed|done|resolved|completed?)\b\W*(?:as )?|\W+(?:closed|resolved)\W*$", "", word)
    if rest != word and not is_hedged(word) and plain(rest) != "archived" and resolved_as(rest) == "canceled":
        return "canceled"  # as in `Closed (Won't Fix)`
    kind = _state_type_with_remark(word)
    is_plain = not is_hedged(word) and (plain(word) in _STATES or not plain(word))
    return kind if is_plain or kind not in (*CLOSED_TYPES, "deleted") else None


def is_hedged(word: str) -> bool:
    return bool(re.search(r"[?¿？❓❔⁉~≈…]|\.\.", word))


def resolved_as(reason: str) -> str | None:
    """The closed type that a resolution gives. In free text only the opening counts, and only if it is no more than a
    verdict: `Duplicate of x-7` cancels, and `Duplicate rows are gone` does not."""
    opening = re.sub(r"(?i)^(?:clos|mark)\w* as |^closed: ", "", reason)
    verdict = re.split(r"(?i)\. |\n|(?<=duplicate) (?:of|to) |(?<=dup) of |(?<=superseded) by ", opening, maxsplit=1)[0]
    kind = _state_type_with_remark(verdict)
    tells_of_work = re.match(r"(?i)(removed|dropped|archived)\W+\w", reason)  # as in "Removed: the old API"
    return kind if kind in CLOSED_TYPES and not tells_of_work else None


def _state_type_with_remark(word: str) -> str | None:
    """The type of state of a word that a remark may follow: `Blocked (by legal)`."""
    is_tick = bool(word) and word[0] in _TICKS and not plain(word)
    return "completed" if is_tick else _STATES.get(plain(word)) or _STATES.get(plain(_before_remark(word)))


def is_usual_state(word: str) -> bool:
    """Whether the word says no more than its type of state does."""
    return plain(word) in _USUAL and not is_hedged(word)


def is_yes(word: str) -> bool:
    return (plain(word) in _YES or word[:1] in tuple(_TICKS)) and not is_hedged(word)


def is_no(word: str) -> bool:
    """Other signs than a dash, a cross or an empty box say something, as `!!!` does for a priority."""
    is_blank = re.fullmatch(r"[-\u2010-\u2015\u2212\s_./\[\]✗✘✖❌☐⬜\ufe0f]*", word)
    return bool(is_blank) or (
        plain(word) in ("no", "n", "false", "0", "none", "na", "null", "nil") and not is_hedged(word)
    )


def _before_remark(word: str) -> str:
    return re.split(r"[(:;,]|\s[-–—]\s", word, maxsplit=1)[0]


def priorities(words: Collection[str], most_urgent: int | None) -> dict[str, int]:
    """Linear's priority for each word of a file that has one.

    `most_urgent` is the number at the top of the source's scale. Otherwise the file shows it: P0 or 0 where it has
    one, and P1 only on a scale that goes down to P4. Bare numbers past 5 are ranks, and no priorities.
    """
    numbers = priority_numbers(words)
    used = set(numbers.values())
    if most_urgent is None:
        is_p_scale = any(word.lower().lstrip("[( ").startswith("p") for word in numbers)
        most_urgent = 0 if 0 in used or (is_p_scale and max(used) < _LOWEST) else 1
    levels = {word: min(number + 1 - most_urgent, _LOWEST) for word, number in numbers.items() if max(used) <= 5}
    return levels | {word: level for word in words if (level := named_priority(word)) is not None}


def priority_numbers(words: Collection[str]) -> dict[str, int]:
    found = {word: re.match(r"p?(\d+)(?:[.,]0+)?(?![.,]?\d)", word.lower().lstrip("[( ")) for word in words}
    return {word: int(each[1][:9]) for word, each in found.items() if each}


def named_priority(word: str) -> int | None:
    return _PRIORITIES.get(plain(word), _PRIORITIES.get(plain(re.sub(r"(?i)\bp?\d\b|\bpriority\b", "", word))))
