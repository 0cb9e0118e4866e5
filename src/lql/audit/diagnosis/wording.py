"""How argument parsers word a refusal.

Each wording is a regular expression for the start of a message, in lower case, after any `program:` and
`error:` in front of it. In it, WORD stands for the offending word, FLAG for the flag that was given a bad
value, and NAME for something missing; all three take the quotes around them. The first wording that fits wins.
A value with only a FLAG is whatever that flag was given.
"""

from dataclasses import dataclass
from enum import StrEnum


class Pattern(StrEnum):
    INVENTED_FLAG = "invented_flag"
    INVENTED_VALUE = "invented_value"
    MISSING_OPERATION = "missing_operation"
    MISSING_REQUIRED = "missing_required"
    CONFLICTING_FLAGS = "conflicting_flags"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Wording:
    """One family of parsers. What a `stray` word was meant as is told by its shape and its place."""

    flag: tuple[str, ...] = ()
    value: tuple[str, ...] = ()
    operation: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    stray: tuple[str, ...] = ()
    surplus: tuple[str, ...] = ()  # an argument too many, which the message does not quote


# What a value is a value of. Names are left out: a bad revision, path or host is no mistake of grammar.
_KINDS = (
    "algorithm|argument|class|count|date|depth|duration|field|format|integer|interval|level|mode|number"
    "|selector|size|specifier|strategy|style|type|value|width"
)

WORDINGS = {
    "argparse, optparse": Wording(
        flag=(r"no such option:? WORD", r"ambiguous option: WORD", r"option WORD not recognized"),
        value=(
            r"(?:argument|option) (?=-)FLAG: invalid [\w ]+: WORD",
            r"argument \S+: invalid \w+ value: WORD",
            r"argument (?=-)FLAG: (?!expected (?:one|at least|\d)|not allowed|must be specified|can't open)",
        ),
        operation=(r"argument <?(?:\w*command|cmd|operation)>?: (?:found )?invalid choice:? (?=')WORD",),
        required=(
            r"the following arguments are required: NAME",
            r"argument (?:-\w/)?NAME: (?:expected (?:one|at least one|\d+) argument|must be specified)",
            r"one of the arguments NAME .*is required",
        ),
        stray=(r"unrecognized arguments:\s+(?:[^-\s]\S* )*(?=-)WORD", r"argument [^:\n]+: invalid choice: WORD"),
    ),
    "click, typer": Wording(
        value=(r"invalid value for FLAG[^:]*: (?:invalid choice: )?WORD(?:\.? \(choose| is not)",),
        operation=(r"no such command:? WORD",),
        required=(r"missing (?:argument|option) (?=['\"])(?:'-\w' / )?NAME", r"option NAME requires (?:an |\d+ )?arg"),
        stray=(r"got unexpected extra argument(?:s|\(s\))? \(WORD",),
    ),
    "clap": Wording(
        value=(r"invalid value WORD for FLAG", r"WORD isn't a valid value for FLAG", r"unexpected value WORD for FLAG"),
        operation=(r"unrecognized (?:sub)?command:? WORD", r"the subcommand WORD wasn't recognized"),
        required=(
            r"the following required arguments were not provided:\s+NAME",
            r"a value is required for NAME",
            r"the argument NAME.* requires a value",
            r"'[^']+' requires a subcommand",
        ),
        stray=(r"unexpected argument:? WORD", r"found argument WORD which wasn't expected"),
    ),
    "cobra, pflag, Go's flag": Wording(
        flag=(r"unknown shorthand flag: WORD", r"flag provided but not defined: WORD", r"unknown flag:? WORD"),
        value=(
            r"invalid argument WORD for (?:\"-\w, )?FLAG",
            r"invalid (?:boolean )?value WORD for flag FLAG",
        ),
        operation=(
            r"unknown command: \S+ (?:[\w-]+ )*(?=[\w-]+$)WORD",
            r"unknown (?:sub)?commands?:? WORD",
            r"unknown command$",
            r"no help topic for WORD",
        ),
        required=(
            r"required flag(?:\(s\)|s)? NAME.* not set",
            r"flag needs an argument: (?:'\w' in )?NAME",
            r"(?:accepts|requires) .{0,20}\d+ arg\(s\), (?:only received|received 0)",
            r"accepts (?:2 arg\(s\), received 1|3 arg\(s\), received [12])$",
            r"(?:['\"][^'\"]+['\"] )?requires (?:at least |exactly )?\d+ argument",
            r"(?:you )?must (?:provide|specify|pass) (?=`?-)NAME",
            r"specify one or more .*fields for NAME",
            r"cannot use `?-\S+ without (?:specifying )?NAME",
            r"argument required when",
            r"(?=`?-)NAME (?:flag )?(?:is )?required",
            r"(?:[\w`-]+ ){1,6}required when not running interactively",
        ),
        surplus=(
            r"accepts (?:at most \d|between \d and \d|1) arg\(s\), received (?!0)",
            r"'[^'\n]+' accepts no arguments",
        ),
    ),
    "commander": Wording(
        value=(
            r"option '(?:-\w, )?FLAG[^']*' argument WORD is invalid",
            r"command-argument value WORD is invalid",
        ),
        required=(
            r"required option '(?:-\w, )?NAME.* not specified",
            r"option '(?:-\w, )?NAME.* argument missing",
            r"missing required (?:argument|option|flag)s?:? NAME",
        ),
        surplus=(r"too many arguments(?: for '[^'\n]+')?\. expected",),
    ),
    "yargs": Wording(
        value=(r"invalid values:\s+argument: FLAG, given: WORD", r"unknown argument to FLAG: WORD"),
        required=(
            r"not enough non-option arguments",
            r"(?:not enough arguments following|missing argument value): NAME",
        ),
        stray=(r"unknown arguments?:? WORD",),
    ),
    "cliffy": Wording(
        value=(r"(?:option|argument) FLAG must be of type \S+ but got WORD",),
        required=(r"missing argument(?:\(s\)|s)?: NAME", r"missing value for (?:option|flag) NAME"),
        stray=(r"too many arguments: WORD",),
    ),
    "getopt, coreutils": Wording(
        flag=(
            r"(?:invalid|illegal|unknown|unrecognized) option -- WORD",
            r"(?:invalid|illegal|unknown|unrecognized|bad|not an) (?:option|switch|predicate|flag)s?:? WORD(?! used)",
            r"unrecognized command.line option WORD",
            r"(?=-)WORD: (?:invalid option|unknown primary or operator|unknown option)",
            r"option WORD:? is (?:unknown|ambiguous)",
        ),
        value=(
            r"invalid number of \w+: WORD",
            r"illegal \w+ count -- WORD",
            r"WORD: invalid (?:context length|archive format)",
            r"extra operand WORD",
            r"expected [\w ]+ argument to FLAG, but got WORD",
            r"option FLAG: expected ",
        ),
        required=(
            r"option requires an argument -- NAME",
            r"option NAME: requires parameter",
            r"missing (?:\w+ ){0,2}operand",
            r"missing (?:argument to|argument for option:|filename after) NAME",
            r"argument expected for the NAME",
        ),
    ),
    "git": Wording(
        value=(
            r"(?:unknown field name:|unsupported porcelain version) WORD",
            r"option FLAG (?:expects |accepts |takes no value|does not take a value)",
        ),
        operation=(r"WORD is not an? [\w -]+ command", r"subcommand wasn't specified;.* unexpected token WORD"),
        required=(
            r"(?:switch|option) NAME requires a value",
            r"need a subcommand",
            r"no pattern given",
            r"you must specify an? NAME",
            r"no pathspec was given",
            r"missing branch or commit argument",
            r"(?=\w+ name required)NAME",
        ),
        stray=(r"unrecognized arguments?:? WORD",),
    ),
    "kingpin, oclif, ripgrep, tsc": Wording(
        flag=(r"(?:unknown (?:long|short|compiler|build)|nonexistent|unsupported) (?:flag|option):? WORD",),
        value=(r"error parsing flag FLAG:", r"argument for FLAG option must be"),
        required=(r"compiler option NAME expects an argument", r"ripgrep requires at least one NAME"),
        operation=(r"(?:invalid|unsupported) (?:sub)?command:? WORD",),
    ),
    "CLI11, bpaf, cmd-ts": Wording(
        required=(r"(?:\d\. )?no value provided for NAME",),
        stray=(r"the following arguments? (?:was|were) not expected: WORD", r"WORD is not expected in this context"),
    ),
    "aws, az, gcloud, kubectl, terraform": Wording(
        value=(r"unable to match a printer suitable for the output format WORD",),
        operation=(
            r"\w+ has no command named WORD",
            r"argument FLAG: invalid choice, valid",
            r"WORD is misspelled or not recognized",
        ),
        stray=(r"invalid choice: WORD",),
    ),
    "lql, where `head` cut off the subtype": Wording(
        flag=(r"(?=`?--)WORD does not exist",),
    ),
    "npm, pnpm, yarn, bun, make, just, mise": Wording(
        operation=(
            r"missing script: WORD",
            r"script not found WORD",
            r"justfile does not contain recipes? WORD",
            r"no task WORD found",
            r"command (?=\")WORD not found",
            r"\*\*\* no rule to make target WORD\.",
        ),
    ),
    "checks that programs make for themselves": Wording(
        value=(
            r"(?:invalid|unknown|unsupported|bad) (?=-)FLAG(?: value| format| argument)?:? WORD",
            r"invalid value for (?:option |(?=['\"`]?-))FLAG(?!.*(?:exist|directory|readable))",
            rf"WORD is not a valid (?:{_KINDS})\b",
            r"(?:invalid|unknown|unsupported|unrecognized) (?!arguments?:? )"
            rf"(?:[\w-]+ ){{0,3}}(?:{_KINDS}):? WORD",
            r"invalid argument:? WORD",
            r"(?=-)FLAG (?:must be (?!used|specified)|takes a number)",
        ),
        required=(
            r"(?=-)NAME (?:option )?(?:requires (?:an? |\d+ )?(?:arg|value)|takes \w+ parameters)",
            r"(?:you )?must (?:give|provide|specify) (?:at least one|one of|path)",
        ),
    ),
}

# lql names the kind of each error, so its prose need not be read. None is a stray word.
LQL_SUBTYPES = {
    "unknown_command": Pattern.MISSING_OPERATION,
    "unknown_flag": Pattern.INVENTED_FLAG,
    "ambiguous_flag": Pattern.INVENTED_FLAG,
    "invalid_value": Pattern.INVENTED_VALUE,
    "unexpected_argument": None,
    "unknown_name": Pattern.INVENTED_VALUE,
    "ambiguous_name": Pattern.INVENTED_VALUE,
    "missing_argument": Pattern.MISSING_REQUIRED,
}
# These depend on a server, a config or stdin, so no grammar can say that they would now work.
LQL_LOOKUP_SUBTYPES = frozenset({"unknown_name", "ambiguous_name", "missing_argument"})
