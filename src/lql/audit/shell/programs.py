"""What is known about programs in general, without a manual for any one of them."""

import re
from collections.abc import Sequence
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CHORES = _words(
    "cd pushd popd export set unset echo printf true : sleep pwd mkdir touch chmod date wait trap rm cp mv ln"
)
_RELIABLE = _CHORES | _words("cat head tail nl sed cut sort uniq tr tee wc ls")
_RELIABLE_GIT = _words("add diff log show status")
_GIT_ANSWERS_BY_CODE = _words("--check --exit-code --no-index --quiet")
# These print nothing worth a share of the line's output.
QUIET = _CHORES | _words("test [ false exit source . kill")
# These print other people's text, so an error in their output is theirs only if it bears their name.
RELAYS = _words("cat bat head tail less nl sed awk grep egrep rg jq cut sort uniq tr tee wc diff echo printf ls find")
_WITHOUT_SUBCOMMANDS = (
    QUIET | RELAYS | _words("bash sh zsh curl wget du fd file node ps pytest stat tar tree type which")
)

# Options that may come before a subcommand and take a separate value.
_GLOBAL_VALUED_FLAGS = _words(
    "-C -c -R -n -f -H --repo --git-dir --work-tree --namespace --context --kubeconfig --profile --region "
    "--config --cwd --dir --directory --prefix --filter --project --workspace --file --host"
)
# A bare word continues a subcommand if it is a common verb or follows a common noun: `pr view`, but not `push origin`.
_VERBS = _words("add create delete edit get install list ls remove rm search set show status update view")
_NOUNS = _words(
    "auth cache comment comments compose container cycle epic extension gist image issue issues label labels mod "
    "network pip pr project projects relation release remote repo run secret stash submodule team teams tool "
    "user users volume workflow worktree"
)
_MAX_SUBCOMMAND_WORDS = 3
# These have too many nouns to list, and this many levels of them.
_DEPTHS = {"aws": 2, "az": 3, "gcloud": 3}
_BARE_WORD = re.compile(r"[a-z][a-z0-9:_-]{0,29}")
_PLAUSIBLE_NAME = re.compile(r"[\w.:$\[][^\s`]{0,79}")
_INTERPRETER = re.compile(r"python[\d.]*|node|bun|deno|tsx|ruby|go|(?:ba|z)?sh")
_SCRIPT_PATH = re.compile(r"^[^-].*[/.]\w[\w-]*$")
_VERSION_OR_EXTENSION = re.compile(r"(?<=.)(?:@.*|==.*|\.exe)$")


@lru_cache(maxsize=4096)
def program_name(word: str) -> str:
    """`./bin/foo`, `foo@1` and `@scope/foo` are all `foo`."""
    return _VERSION_OR_EXTENSION.sub("", word.rpartition("/")[2])


@lru_cache(maxsize=4096)
def is_plausible_name(program: str) -> bool:
    """False for what a parser recovering from broken quotes takes for a command."""
    return bool(_PLAUSIBLE_NAME.fullmatch(program))


def subcommand(program: str, args: Sequence[str]) -> str:
    if program in _WITHOUT_SUBCOMMANDS:
        return ""
    start = 0
    while start < len(args) and args[start].startswith(("-", "+")):
        start += 2 if args[start] in _GLOBAL_VALUED_FLAGS else 1
    words: list[str] = []
    for arg in args[start : start + _MAX_SUBCOMMAND_WORDS]:
        continues = not words or arg in _VERBS or words[-1] in _NOUNS or len(words) < _DEPTHS.get(program, 0)
        if not (continues and _BARE_WORD.fullmatch(arg)):
            break
        words.append(arg)
    return " ".join(words)


def is_reliable(program: str, args: Sequence[str]) -> bool:
    """It hardly ever fails without saying so by name."""
    if program == "git":
        return subcommand(program, args) in _RELIABLE_GIT and _GIT_ANSWERS_BY_CODE.isdisjoint(args)
    return program in _RELIABLE


def script_at(program: str, args: Sequence[str]) -> int | None:
    """The index in `args` of the file that an interpreter is to run."""
    start = 1 if args[:1] == ["run"] else 0
    is_script = _INTERPRETER.fullmatch(program) and start < len(args) and _SCRIPT_PATH.search(args[start])
    return start if is_script else None


def is_flag(arg: str) -> bool:
    return arg.startswith("-") and arg not in ("-", "--")


def asks_for_help(args: Sequence[str]) -> bool:
    return bool(args) and ("--help" in args or args[0] == "help" or args[-1] == "-h")
