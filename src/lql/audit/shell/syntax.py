"""From tree-sitter's tree to a flat run of commands, groups and the operators between them.

The tree is flattened because its nesting is not the shell's: it reads `a && b 2>&1 | c` as
`(a && b) | c`, and hangs whatever follows a heredoc's opening under the heredoc.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_bash.language()))
_MAX_NESTING = 24

_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_CHAINS = frozenset({"program", "list", "pipeline", "redirected_statement", "heredoc_redirect", "ERROR"})
_BLOCKS = frozenset({"subshell", "compound_statement", "do_group"})
_LOOPS = frozenset({"for_statement", "c_style_for_statement", "while_statement"})
_BRANCHES = frozenset({"case_item", "elif_clause", "else_clause", "function_definition"})
_GROUPS = _BLOCKS | _LOOPS | _BRANCHES | {"if_statement", "case_statement", "negated_command"}
_BUILT_IN = {"test_command": "test", "declaration_command": "export", "unset_command": "unset"}
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_NOT_WORDS = frozenset({"file_redirect", "herestring_redirect", "comment"})

_SUBSTITUTION = re.compile(rb"[$<>]\(|`")
_LINE_BREAK = re.compile(rb"(?<!\\)\n")
_ASSIGNMENT = re.compile(r"\w+=")
_TO_FILE = re.compile(rb"(?:1?>>?|&>>?)(?!&)")
_QUOTING = re.compile(r"""\$?'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.DOTALL)
_ESCAPED_IN_QUOTES = re.compile(r'\\([\\"$`])')


@dataclass(slots=True)
class Simple:
    """One simple command: each word as typed, and the substitutions that run before it."""

    words: list[str] = field(default_factory=list)
    substitutions: list["Group"] = field(default_factory=list)
    redirected: bool = False


@dataclass(slots=True)
class Group:
    """Commands that stand together in the place of one."""

    items: list["Item"] = field(default_factory=list)
    redirected: bool = False  # its output is captured or goes to a file
    hides_status: bool = False
    conditional: bool = False


Item = Simple | Group | str


def parse(line: str) -> list[Item]:
    source = line.replace(" - <<", " - </dev/null <<").encode(errors="replace")  # else the parser drops the dash
    return _flatten([_PARSER.parse(source).root_node], source, 0)


def unquote(word: str) -> str:
    """A word as the program receives it, short of expanding anything."""
    return _QUOTING.sub(lambda quoted: quoted[1] or quoted[3] or _ESCAPED_IN_QUOTES.sub(r"\1", quoted[2] or ""), word)


def _flatten(nodes: list[Node], source: bytes, depth: int) -> list[Item]:
    items: list[Item] = []
    pending = nodes[::-1] if depth < _MAX_NESTING else []
    while pending:
        node = pending.pop()
        kind = node.type
        if kind == "command":
            items.append(Simple())
            _add_words(items, node.children, source, depth)
        elif kind in _CHAINS:
            pending += node.children[::-1]
        elif kind in _OPERATORS:
            items.append(_OPERATORS[kind])
        elif kind == "file_redirect":
            _redirect(items, node, source, depth)
        elif kind in _GROUPS:
            items.append(_group(node, source, depth))
        elif kind in _BUILT_IN:
            items.append(Simple([_BUILT_IN[kind]], _substitutions(node, source, depth)))
        elif kind in ("variable_assignment", "variable_assignments"):
            # A bare assignment exits as its last substitution did.
            items.append(Group([*_substitutions(node, source, depth, hide_status=False)]))
        elif kind not in ("heredoc_body", "comment"):
            items += _substitutions(node, source, depth)
    return items


def _add_words(items: list[Item], nodes: Sequence[Node], source: bytes, depth: int) -> None:
    """Add to the last command. The parser takes a new line, or a pipe after a heredoc, for more of its words."""
    end = nodes[0].start_byte if nodes else 0
    for node in nodes:
        kind, (start, stop) = node.type, node.byte_range
        if _LINE_BREAK.search(source, end, start):
            items.append(Simple())
        end = stop
        text, command = source[start:stop].decode(errors="replace"), items[-1]
        if kind == "ERROR" and text in _OPERATORS:
            items += [_OPERATORS[text], Simple()]
        elif kind == "subshell":  # after `time`
            items.append(_group(node, source, depth))
        elif isinstance(command, Simple):
            if "(" in text or "`" in text:
                command.substitutions += _substitutions(node, source, depth)
            if kind not in _NOT_WORDS and (command.words or not _ASSIGNMENT.match(text)):
                command.words.append(text)


def _group(node: Node, source: bytes, depth: int) -> Group:
    kind, children = node.type, node.children
    if kind == "if_statement":
        then = next((index for index, child in enumerate(children) if child.type == "then"), 0)
        test = Group(_flatten(children[:then], source, depth + 1), hides_status=True)
        return Group([test, Group(_flatten(children[then:], source, depth + 1), conditional=True)])
    items = _flatten(children, source, depth + 1)
    return Group(items, hides_status=kind in ("negated_command", "function_definition"), conditional=kind in _BRANCHES)


def _redirect(items: list[Item], node: Node, source: bytes, depth: int) -> None:
    if not items or isinstance(target := items[-1], str):
        return
    target.redirected |= bool(_TO_FILE.match(source, node.start_byte))
    children = node.children
    destination = next((index for index, child in enumerate(children) if not child.is_named), 0) + 1
    substitutions = [group for child in children[: destination + 1] for group in _substitutions(child, source, depth)]
    if isinstance(target, Simple):
        target.substitutions += substitutions
        # Arguments that follow a redirection are parsed as more destinations.
        _add_words(items, children[destination + 1 :], source, depth)
    else:
        target.items[:0] = substitutions


def _substitutions(node: Node, source: bytes, depth: int, *, hide_status: bool = True) -> list[Group]:
    groups = []
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in _SUBSTITUTIONS:
            groups.append(Group(_flatten(node.children, source, depth + 1), redirected=True, hides_status=hide_status))
        elif _SUBSTITUTION.search(source, node.start_byte, node.end_byte):
            pending += node.children[::-1]
    return groups
