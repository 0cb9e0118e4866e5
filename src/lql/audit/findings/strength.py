"""Decide whether a tool's maintainer would act on some evidence. Most failures are the tool doing its job."""

import re

from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import LARGE_SHARE, MIN_SESSIONS, Evidence
from lql.audit.findings.tally import Tally
from lql.audit.shell.programs import TASK_RUNNERS, TEXT_TOOLS, runs_checks

_CRASH = re.compile(
    r"^(?!HTTP|Usage)(?:[\w.]+(?:Error|Exception)|Traceback)\b|(?i:\bpanic|segmentation fault|internal error)"
)
# The tool crashed, wanted a terminal, or relied on something that is gone or too small.
_FAULT = re.compile(
    rf"{_CRASH.pattern}|(?i:\btty\b|terminal(?! prompts)|interactive(?! rebase)|ioctl|raw mode|editor|deprecated"
    r"|(?:ask|prompt|approv|confirm|input|stdin).*\bEOF\b|(?:not|unable to) prompt"
    r"|too (?:long|large)|unmarshal|is not a function)|[:\s] Aborted!"
)
_CALLERS_TEXT = re.compile(r"""(?<!\w)(['"`]).*?\1|\S*/\S*""")  # a branch may be called fix/editor
# Something broke, where other messages only state a fact.
_BREAKAGE = re.compile(
    r"fail|could ?n[o']t|unable|unexpected|invalid|corrupt|malformed|undefined|\b(?:null|nil|too)\b", re.IGNORECASE
)
# A right answer, which the tool's maintainer cannot change.
_REFUSAL = re.compile(
    # The thing is not there, or is there already.
    r"not ?found|no such|\bno (?!longer)\S+|n[o']t (?:exist|match|appear|have)|already|\bexists\b|missing|nothing"
    r"|(?:could ?n[o']t|cannot|unable to) (?:find|locate|resolve|access|stat)|\bbad (?:rev|obj)|ambiguous"
    r"|needed a |\bnot an? |unknown|invalid (?:object|ref|upstream|path)|outside"
    # The caller may not.
    r"|permi(?:ssion|tted)|denied|forbidden|(?<![a-z])(?:un)?auth(?:en|oriz|\b)|\blog(?:ged)? ?in\b|credential|expired"
    r"|scopes?\b|accessible|not allowed|read-only|protected|your own|\b(?:HTTP|status|error):? [45]\d\d|rate limit"
    # The network or the machine.
    r"|connect|network|timed? ?out(?! \d)|deadline|dial tcp|certificate|could not read|no space|in use|allocated"
    # The work is in no state for it.
    r"|conflict|could not apply|overwritten|ignored|failed to push|rejected|unstaged|uncommitted|untracked|unmerged"
    r"|diverge|fast-forward|in progress|not (?:fully |yet )?(?:merge|running|ready|clean)|checked out|used by|refusing"
    r"|dirty|abort|cancel|resolve|select a version|is a draft|needs to be|local (?:chang|modif)|trusted|\block\b"
    # It says what to do.
    r"|\b(?:must|requires|please|first|before|only|should)\b|\b(?:run|use|pass|try) [`'\"-]",
    re.IGNORECASE,
)
# argparse's refused choice may be the value of a flag that it skipped.
_AFTER_A_FLAG = re.compile(r" -[\w-]+ (\S+)(?!\S).*\n.*argument [^-].*invalid choice: '\1'")
_BAD_SYNTAX = re.compile(r"regex|expression|glob|pars(?:e|ing)|syntax|template", re.IGNORECASE)
# What someone types to see how a tool refuses it.
_DELIBERATE = re.compile(r"bogus|non-?existent|invalid|unknown|fake|no-?such|not-?a-|does-?not|^-*(?:foo|bar|xyz|nope)")
_SYSTEM_TOOLS = (TEXT_TOOLS - {"bat", "jq", "rg"}) | {"base64", "date", "du", "ps", "stat", "timeout", "xargs"}
_HAS_PLUGINS = ("flake8", "pytest")  # to which an unknown flag is mostly that of a plugin that is not installed
_MANY_SESSIONS, _SMALL_SHARE = 5, 0.05
_VERY_MANY_SESSIONS, _ENOUGH_OF_MANY = 10, 0.1
_TOOLCHAINS = ("cargo", "go")  # task runners whose test and build are their own


def has_crashed(call: Invocation) -> bool:
    return bool(call.site or _CRASH.search(call.said))


def is_strong(seen: Evidence, tally: Tally) -> bool:
    cause, example, recurs = seen.cause, seen.example, len(seen.sessions) >= MIN_SESSIONS
    wording = _CALLERS_TEXT.sub("", example.said)
    if cause.pattern is Pattern.OTHER and (example.site or _FAULT.search(wording)):
        return recurs
    is_rule = cause.pattern in (Pattern.MISSING_REQUIRED, Pattern.CONFLICTING_FLAGS)  # about words that exist
    # The same line worked later, so what changed was the world, or the tool that was being written.
    if seen.mostly(lambda one: one.worked_on_retry) or (_DELIBERATE.search(cause.word) and not is_rule):
        return False
    if cause.pattern is Pattern.OTHER:
        if _BREAKAGE.search(wording) and len(seen.sessions) >= max(_VERY_MANY_SESSIONS, 0.9 * _users(seen, tally)):
            return True  # whatever else it says, a command that hardly ever works is broken
        is_common = _is_common(seen, tally) if _BREAKAGE.search(wording) else _is_common(seen, tally, 5, 0.5)
        return is_common and bool(example.said or cause.gist) and not _REFUSAL.search(example.said)
    if seen.sources:
        return recurs
    if re.search(r" (?:removed|renamed|deprecated)\b", wording):  # on purpose, most likely
        return False
    if cause.pattern is not Pattern.INVENTED_FLAG and _AFTER_A_FLAG.search(f"{example.text}\n{example.said}"):
        return False
    # The project lacks the script, or the script refused what the runner handed on.
    runs_task = example.words[:1] == ("run",) or runs_checks(cause.program, example.args)
    is_task = cause.pattern is Pattern.MISSING_OPERATION or (runs_task and cause.program not in _TOOLCHAINS)
    is_task &= cause.program in TASK_RUNNERS
    if cause.program in _SYSTEM_TOOLS or is_task or (cause.gist and _BAD_SYNTAX.search(wording)):
        return False
    # In large logs any guess recurs by chance. Two sessions suffice only if the tool proved to have the very thing.
    if not (seen.is_alias or seen.is_misplaced):
        users = {visit.session for visit in tally.uses[cause.program, ()]}
        recurs &= len(seen.sessions) >= min(_MANY_SESSIONS, _SMALL_SHARE * len(users))
    if cause.pattern is Pattern.INVENTED_FLAG and not seen.is_alias:
        is_letter = len(cause.word) == len("-x")  # which does not say what it was meant to do
        return recurs and cause.program not in _HAS_PLUGINS and (not is_letter or _is_common(seen, tally, MIN_SESSIONS))
    # These are the caller's slips, and show a fault of design only where many callers make them.
    return _is_common(seen, tally, share=LARGE_SHARE if seen.empty else 0.5) if is_rule else recurs


def _users(seen: Evidence, tally: Tally) -> int:
    commands = [()] if seen.empty else list(seen.commands)  # an empty value is measured against the whole tool
    return len({visit.session for words in commands for visit in tally.uses[seen.cause.program, words]})


def _is_common(seen: Evidence, tally: Tally, sessions: int = 3, share: float = LARGE_SHARE) -> bool:
    users = _users(seen, tally)
    needed = min(max(sessions, share * users), max(_VERY_MANY_SESSIONS, _ENOUGH_OF_MANY * users))
    return len(seen.sessions) >= needed
