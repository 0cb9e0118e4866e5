"""What is known about programs in general, without a manual for any one of them."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import takewhile


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CHORES = word_set(
    "cd pushd popd export set unset echo printf true : sleep pwd mkdir touch chmod date wait trap rm cp mv ln"
)
_RELIABLE = _CHORES | word_set("cat head tail nl sed cut sort uniq tr tee wc ls")
_RELIABLE_GIT = word_set("add diff log show status")
_GIT_ANSWERS_BY_CODE = word_set("--check --exit-code --no-index --quiet")
# These print nothing worth a share of the line's output.
QUIET = _CHORES | word_set("test [ false exit source . kill")
# These print other people's text, so an error in their output is theirs only if it bears their name.
TEXT_TOOLS = word_set(
    "cat bat head tail less nl sed awk grep egrep rg jq cut sort uniq tr tee wc diff echo printf ls find"
)
# These run the caller's own query, whose errors and rows are not theirs.
DATABASE_SHELLS = word_set("duckdb mariadb mysql psql redis-cli sqlite3")
HTTP_CLIENTS = word_set("curl wget http xh")
# These mostly run a project's own tasks, whose output and failures are not theirs.
TASK_RUNNERS = word_set("bun cargo deno go gradle gradlew just make mise mvn npm nx pnpm task turbo yarn")
LINTERS = word_set("biome black eslint gcc gofmt golangci-lint mypy prettier pyright ruff rustc shellcheck tsc ty")
_CHECKERS = LINTERS | word_set("jest pytest unittest vitest")
_CHECK_TASK = re.compile(r"test|lint|check|build|vet|fmt|format|clippy|verify|\bci\b")
_CHECK_SCRIPT = re.compile(r".*(?:test|lint).*\.\w+")
_CONTENT_VERBS = word_set(
    "api blame cat cat-file diff download dump export grep log logs ls-files ls-tree print query read show "
    "template transcript view"
)
_CONTENT_FLAGS = word_set("--log --log-failed --patch --diff")
_REMOTE_SHELLS = word_set("docker docker-compose kubectl podman")
_WITHOUT_SUBCOMMANDS = (QUIET | TEXT_TOOLS | DATABASE_SHELLS) | word_set(
    "bash sh zsh curl wget df du fd free file man node od pdftotext ps pytest stat strings tar tree type unzip which "
    "xxd"
)

# Options that may come before a subcommand and take a separate value.
_GLOBAL_VALUED_FLAGS = word_set(
    "-C -c -R -n -f -H --repo --git-dir --work-tree --namespace --context --kubeconfig --profile --region "
    "--config --cwd --dir --directory --prefix --filter --project --workspace --file --host"
)
_GLOBAL_SWITCH = re.compile(
    r".*=.*|\+.*|--no-.*|-[qvPy]+|--(?:verbose|quiet|silent|debug|json|yes|dry-run|offline|locked)"
)
# A bare word continues a subcommand if it is a common verb or follows a common noun: `pr view`, but not `push origin`.
_VERBS = word_set("add create delete edit get install list ls remove rm search set show status update view")
_NOUNS = word_set(
    "auth cache comment comments compose container cycle epic extension gist image issue issues label labels mod "
    "network pip pr project projects relation release remote repo run secret stash submodule team teams tool "
    "user users volume workflow worktree"
)
# Words of many tools' flags and values, which are nobody's secret.
COMMON_WORDS = (_VERBS | _NOUNS | _CONTENT_VERBS) | word_set(
    "closed config default delete exclude format include master maxdepth merged mindepth origin output production "
    "recursive staging timeout verbose version HEAD done false json main open prod table text true yaml"
)
_MAX_SUBCOMMAND_WORDS = 4
TAKES_FILES = ("",)  # among a program's groups: its first word is an operand
# These have too many nouns to list, and this many levels of them.
_DEPTHS = {"aws": 2, "az": 3, "gcloud": 3}
_BARE_WORD = re.compile(r"[a-z][a-z0-9:_-]{0,39}")
_PLAUSIBLE_NAME = re.compile(r"[\w.:$\[][^\s`]{0,79}")
_INTERPRETER = re.compile(r"python[\d.]*|node|bun|deno|tsx|ruby|go|(?:ba|z)?sh")
_BUILD_SUFFIX = re.compile(r"(?<=.)(?:[-_](?:bin|cli|debug|dev|new|old|test)|\.[a-z]{2,3}|[\d.]+)$")
_VERSION_OR_EXTENSION = re.compile(r"(?<=.)(?:@.*|==.*|\.exe)$")


@lru_cache(maxsize=4096)
def program_name(word: str) -> str:
    """`./bin/foo`, `foo@1` and `@scope/foo` are all `foo`."""
    return _VERSION_OR_EXTENSION.sub("", word.rpartition("/")[2])


@lru_cache(maxsize=4096)
def is_plausible_name(program: str) -> bool:
    """False for what a parser recovering from broken quotes takes for a command."""
    return bool(_PLAUSIBLE_NAME.fullmatch(program))


def is_same_program(program: str, other: str) -> bool:
    """A build may be called `tool-dev` or `tool.py` and still sign as `tool`; `python3` signs as `python`."""
    return _BUILD_SUFFIX.sub("", program) == _BUILD_SUFFIX.sub("", other)


def leading_words(program: str, args: Sequence[str]) -> tuple[str, ...]:
    """The bare words that the arguments start with, after any global options. The subcommand is among them."""
    if program in _WITHOUT_SUBCOMMANDS:
        return ()
    start, is_certain = 0, True
    while start < len(args) and args[start].startswith(("-", "+")):
        flag, following = args[start], "".join(args[start + 1 : start + 2])
        if flag in _GLOBAL_VALUED_FLAGS:
            start += 2
        elif _GLOBAL_SWITCH.fullmatch(flag) or following.startswith("-") or _is_common_word(following):
            start += 1
        else:  # the next word may be the flag's value, and that may be a password
            start, is_certain = start + 2, False
    words = tuple(takewhile(_BARE_WORD.fullmatch, args[start : start + _MAX_SUBCOMMAND_WORDS]))
    return words if is_certain or any(map(_is_common_word, words[:1])) else ()


def _is_common_word(word: str) -> bool:
    return word in _VERBS or word in _NOUNS or word in _CONTENT_VERBS or bool(_CHECK_TASK.fullmatch(word))


def subcommand(program: str, args: Sequence[str], groups: Container[tuple[str, ...]] = ()) -> str:
    """The subcommand, such as `pr view`. `groups` are those known from usage texts to go on with another word."""
    words, depth = leading_words(program, args), 1
    while depth < len(words) and (
        words[:depth] in groups
        or words[depth] in _VERBS
        or (words[depth - 1] in _NOUNS and _VERBS.isdisjoint(words[: depth - 1]))
        or depth < _DEPTHS.get(program, 0)
    ):
        depth += 1
    return "" if TAKES_FILES in groups else " ".join(words[:depth])


def is_interpreter(program: str) -> bool:
    return bool(_INTERPRETER.fullmatch(program))


def runs_checks(program: str, args: Sequence[str]) -> bool:
    """Whether it tests, lints or builds the user's code, so that failing is part of its job."""
    if program in _CHECKERS or _CHECK_SCRIPT.fullmatch(program):
        return True
    return program in TASK_RUNNERS and any(map(_CHECK_TASK.search, leading_words(program, args)))


def shows_content(program: str, args: Sequence[str]) -> bool:
    """Whether its job is to print a file, a diff, a log or the like, however long that is."""
    if program in TEXT_TOOLS or program in HTTP_CLIENTS:
        return True
    return not (_CONTENT_VERBS.isdisjoint(leading_words(program, args)) and _CONTENT_FLAGS.isdisjoint(args))


def runs_other_code(program: str, args: Sequence[str]) -> bool:
    """Whether it runs a task, a check or a command that it was given, whose errors come out as if they were its own."""
    if program in TASK_RUNNERS or program == "ssh" or runs_checks(program, args):
        return True
    has_verb = not {"build", "exec", "run", "up"}.isdisjoint(leading_words(program, args)[:2])
    return has_verb and (program in _REMOTE_SHELLS or "--" in args)


def hands_on(program: str, args: Sequence[str], output: str) -> bool:
    """Whether it runs a command in a container, and nothing in the output shows that a refusal is its own."""
    return program in _REMOTE_SHELLS and not {"exec", "run"}.isdisjoint(args[:2]) and program not in output


def is_reliable(program: str, args: Sequence[str]) -> bool:
    """Whether it hardly ever fails without saying so by name."""
    if program == "git":
        return subcommand(program, args) in _RELIABLE_GIT and _GIT_ANSWERS_BY_CODE.isdisjoint(args)
    return program in _RELIABLE


def is_flag(arg: str) -> bool:
    return arg.startswith("-") and arg not in ("-", "--")


def asks_for_help(program: str, args: Sequence[str]) -> bool:
    # To `ls`, `du` and their kind, -h means sizes for humans.
    return "--help" in args or (program not in _WITHOUT_SUBCOMMANDS and ("help" in args[:1] or "-h" in args[-1:]))
