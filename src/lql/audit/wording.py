"""How argument parsers word a refusal.

Each wording is a regular expression for the start of a message, in lower case, after any `program:` and
`error:` in front of it. In it, WORD stands for the offending word, FLAG for the flag that was given a bad
value, and NAME for something missing; all three take the quotes around them. The first wording that fits wins.
"""

from dataclasses import dataclass
from enum import StrEnum


class Pattern(StrEnum):
    INVENTED_FLAG = "invented_flag"
    INVENTED_VALUE = "invented_value"
    MISSING_OPERATION = "missing_operation"
    MISSING_REQUIRED = "missing_required"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Wording:
    """One family of parsers. What a `stray` word was meant as is told by its shape and its place."""

    flag: tuple[str, ...] = ()
    value: tuple[str, ...] = ()
    operation: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    stray: tuple[str, ...] = ()


WORDINGS = {
    "argparse, optparse": Wording(
        flag=(r"no such option:? WORD", r"ambiguous option: WORD"),
        value=(r"(?:argument|option) (?=-)FLAG: invalid [\w ]+: WORD", r"argument \S+: invalid \w+ value: WORD"),
        required=(
            r"the following arguments are required: NAME",
            r"argument (?:-\w/)?NAME: expected (?:one|at least one|\d+) argument",
            r"one of the arguments NAME .*is required",
        ),
        stray=(r"unrecognized arguments: (?:[^-\s]\S* )*(?=-)WORD", r"argument [^:]+: invalid choice: WORD"),
    ),
    "click, typer": Wording(
        value=(r"invalid value for FLAG[^:]*: (?:invalid choice: )?WORD(?:\.? \(choose| is not)",),
        operation=(r"no such command:? WORD",),
        required=(r"missing (?:argument|option) (?=['\"])(?:'-\w' / )?NAME", r"option NAME requires (?:an|\d+) arg"),
        stray=(r"got unexpected extra arguments? \(WORD",),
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
            r"unknown json field: WORD",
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
            r"(?:['\"][^'\"]+['\"] )?requires (?:at least|exactly) \d+ argument",
            r"(?:you )?must (?:provide|specify|pass) (?=`?-)NAME",
            r"specify one or more .*fields for NAME",
            r"cannot use `?-\S+ without (?:specifying )?NAME",
            r"argument required when",
            r"(?=`?-)NAME (?:flag )?(?:is )?required",
            r"(?:[\w`-]+ ){1,6}required when not running interactively",
        ),
    ),
    "commander": Wording(
        value=(r"option '(?:-\w, )?FLAG[^']*' argument WORD is invalid", r"command-argument value WORD is invalid"),
        required=(
            r"required option '(?:-\w, )?NAME.* not specified",
            r"option '(?:-\w, )?NAME.* argument missing",
            r"missing required (?:argument|option|flag)s?:? NAME",
        ),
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
        required=(r"missing argument(?:\(s\)|s)?: NAME", r"missing value for option NAME"),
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
            r"invalid (?:number of \w+:|time interval|date) WORD",
            r"illegal \w+ count -- WORD",
            r"WORD: invalid context length",
        ),
        required=(
            r"option requires an argument -- NAME",
            r"option NAME: requires parameter",
            r"missing (?:\w+ ){0,2}operand",
            r"missing argument to NAME",
        ),
    ),
    "git": Wording(
        value=(
            r"invalid FLAG (?:format|value): WORD",
            r"(?:unknown (?:field name:|date format|change class)|unsupported porcelain version) WORD",
            r"option FLAG (?:expects |takes no value)",
        ),
        operation=(r"WORD is not an? [\w -]+ command", r"subcommand wasn't specified;.* unexpected token WORD"),
        required=(
            r"(?:switch|option) NAME requires a value",
            r"need a subcommand",
            r"no pattern given",
            r"you must specify an? NAME",
            r"(?=\w+ name required)NAME",
        ),
        stray=(r"unrecognized arguments?:? WORD",),
    ),
    "kingpin, oclif, ripgrep, tsc": Wording(
        flag=(r"(?:unknown (?:long|short|compiler|build)|nonexistent|unsupported) (?:flag|option):? WORD",),
        value=(r"unrecognized file type: WORD", r"error parsing flag FLAG:"),
        operation=(r"(?:invalid|unsupported) (?:sub)?command:? WORD",),
    ),
    "CLI11, bpaf, aws, terraform": Wording(
        value=(r"(?:invalid|unknown|unsupported) (?=-)FLAG(?: value)?:? WORD",),
        operation=(r"\w+ has no command named WORD", r"argument (?:command|operation): invalid choice, valid"),
        stray=(r"the following arguments? (?:was|were) not expected: WORD", r"WORD is not expected in this context"),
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
