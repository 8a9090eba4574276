"""Source text as reports quote it: a star stands for each character that may be part of a secret."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pwlint.redaction import ASSIGNMENT, SECRET_WORD, SHELL_WORD, masked, stars

_STRING = r"""'(?:\\.|[^'\\\n])*+'?|"(?:\\.|[^"\\\n])*+"?"""
_JAVASCRIPT = re.compile(rf"(?s)(//[^\n]*|/\*.*?(?:\*/|\Z))|{_STRING}|`(?:\\.|[^`\\])*+`?")
_PYTHON = re.compile(rf"""(?s)(#[^\n]*)|'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|{_STRING}""")
_SCRIPTS = (".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".feature")

_SECRET = re.compile(
    rf"(?i){SECRET_WORD}|\bauth\s*[:=]|(?:log_?in|sign_?(?:in|up)|authenticate|connect)\w*\("
)
_NAMES_A_SECRET = re.compile(rf"(?i)(?:{SECRET_WORD})[a-z]*")
_SECRET_KEY = re.compile(rf"(?i:{SECRET_WORD}|^x-|^(?:auth|value)$|[-_]key$)|[a-z]Key$")
_KEY = re.compile(r"""([\w-]+)['"]?\s*(:|=)\s*[a-z]{0,2}\Z""")
_STARTS_A_COMMAND = re.compile(
    r"(?:\b(?:exec|spawn|execa|fork)(?:File|Command)?(?:Sync|Async)?|\bsubprocess\.\w+|\bos\.system|\bPopen"
    r"|create_subprocess_\w+)\(|\b(?:command|cmd)['\"]?\s*[:=]|\$\Z"
)
_CONTINUES = re.compile(r"\s*(?:[.?|+:\[]|[a-z]?['\"`](?![^\n]*['\"]:)|[a-z]?\Z|[\w.]+,\s*\Z)")
_HOLDS_SECRETS = re.compile(r"(?i)(?:headers|\benv|credentials)['\"]?\s*[:=(]\s*\{")
_LONGEST_LEAD = 400
_MOST_LEADING_LINES = 8

_ENTRY = re.compile(r"""(\s*(?:- +)?["']?([\w.:-]+?)["']?(?::(?: +|$)| += *))(.*)""")
_COMMAND_KEYS = re.compile(r"run|\w*script|\w*command|cmd|args|options|addopts|entrypoint|start|build")
_KNOWN_WORDS = re.compile(
    r"""[-|>\\:{}\[\]()]+|[\d/>&]{1,5}|\$\{\{.*\}\}|"?\$\{?\w+\}?"?|[-+][a-zA-Z]|--[a-z][a-z-]*"""
    r"|(?:playwright|test|pytest|merge-reports|install|run|exec|ci|true|exit|echo|tee|pipefail|then|do)[\"',]*"
    r"|auto|logical"
)
_PLAIN_FLAG = (
    r"--(?:shard|workers|retries|project|reporter|output|config|trace|browser|dist|screenshot|video|tracing"
    r"|html|junit-?xml|alluredir|numprocesses|reruns|repeat-each)"
)
_WITH_PLAIN_FLAG = re.compile(f"{_PLAIN_FLAG}=")
_PACKAGE_FLAG = r"(?:-[wFC]|--(?:workspace|filter|prefix|dir|cwd)|workspace)"
_RUNS_A_SCRIPT = rf"\b(?:npm|pnpm|yarn|bun|make)(?: +{_PACKAGE_FLAG}[ =]\S+)*(?: +run)?"
_BEFORE_A_NAME = re.compile(rf"(?:{_PLAIN_FLAG}|{_RUNS_A_SCRIPT}(?:(?: +\S+)? +{_PACKAGE_FLAG})?) +\Z")
_NAME = re.compile(r"""[\w@][\w@:./-]*["',]*""")
_PATH = re.compile(r"""[\w./*-]+["',]*""")
_BEFORE_A_COMMAND = ("bunx", "npx", "pip", "pip3")
_TAKE_ONLY_PATHS = ("cd", "cp", "ls", "mkdir", "mv", "rm")
_TAKE_PATHS_FIRST = ("allure", "install", "playwright", "pytest")
"""What follows an unknown flag of theirs may be its value."""


def quoted(path: str, text: str, *, masks_all: bool = False) -> str:
    """Lines and columns stay. `masks_all` covers every comment and string of a script, except keys."""
    if path.endswith((*_SCRIPTS, ".py")):
        tokens = _PYTHON if path.endswith(".py") else _JAVASCRIPT
        return masked(tokens.sub(lambda match: _token(match, masks_all), text))
    return masked("\n".join(_settings(text.split("\n"), is_json=path.endswith(".json"))))


class MaskedLine(str):
    """A line in which the stars at the indexes `covered` are not the author's."""

    covered: frozenset[int]


def quoted_lines(path: str, text: str) -> list[str]:
    """Without their endings. Those in which something was masked are `MaskedLine`s."""
    written, lines = _lines(text), _lines(quoted(path, text))
    for number, (before, line) in enumerate(zip(written, lines, strict=False)):
        if line != before:
            lines[number] = marked = MaskedLine(line)
            marked.covered = frozenset(at for at, shown in enumerate(line) if shown != before[at : at + 1])
    return lines


def _lines(text: str) -> list[str]:
    # Not splitlines(), which also breaks at form feeds and would shift the line numbers.
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]


def _token(match: re.Match[str], masks_all: bool) -> str:
    token = match[0]
    if match[1]:
        word = _NAMES_A_SECRET.search(token)
        shown = 2 if masks_all else word.end() if word else len(token)
        return token[:shown] + stars(token[shown:])
    body = token[1:].removesuffix(token[0])
    lead = _lead(match.string, match.start())
    if match.string.startswith(":", match.end()) and lead.rstrip()[-1:] in ("", "{", ","):
        return token
    key, command = _KEY.search(lead[-80:]), _STARTS_A_COMMAND.search(lead)
    if _is_in_table_of_secrets(match.string, match.start()):
        is_secret = True
    elif key:
        is_secret = bool(_SECRET_KEY.search(key[1])) or (key[2] == ":" and key[1].isupper())
    else:
        is_secret = bool(_SECRET.search(lead))
    if command and not is_secret and (not key or key[1] in ("command", "cmd")):
        is_first = not re.search("['\"`]", lead[command.end() :])
        shown_body = _command(body, is_started=not is_first)
    else:
        shown_body = stars(body) if is_secret or masks_all else body
    return token[0] + shown_body + token[1 + len(body) :]


def _is_in_table_of_secrets(text: str, at: int) -> bool:
    """Headers and variables have names of any kind."""
    start = max(0, at - _LONGEST_LEAD)
    opened = text.rfind("{", start, at)
    is_open = opened > text.rfind("}", start, at)
    return is_open and bool(_HOLDS_SECRETS.search(text, max(0, opened - 20), opened + 1))


def _lead(text: str, at: int) -> str:
    """What stands before a string on its line, and on the lines that this one continues."""
    lines = text[max(0, at - _LONGEST_LEAD) : at].split("\n")[-_MOST_LEADING_LINES:]
    first = len(lines) - 1
    while first and _continues(lines[first - 1].rstrip(), lines[first]):
        first -= 1
    return " ".join(lines[first:]).rpartition("; ")[2]


def _continues(previous: str, line: str) -> bool:
    return previous.endswith(("=", "(", "??", "||")) or (
        bool(_CONTINUES.match(line)) and not previous.endswith((";", "{"))
    )


def _settings(lines: list[str], is_json: bool) -> Iterator[str]:
    """The lines of a workflow, a manifest or a shell script."""
    secret_below: int | None = None
    is_continued = False
    for line in lines:
        indent = len(line) - len(line.lstrip(" -"))
        if secret_below is not None and indent <= secret_below and line.strip():
            secret_below = None
        entry = None if is_continued else _ENTRY.fullmatch(line)
        head, key, value = entry.groups() if entry else (line[:indent], "", line[indent:])
        is_variable = key.isupper() or key in ("env", "variables") or _SECRET_KEY.search(key)
        if secret_below is not None or is_variable or (value.startswith("{") and _SECRET.search(value)):
            secret_below = indent if secret_below is None else secret_below
            yield head + (value if _KNOWN_WORDS.fullmatch(value.strip()) else stars(value))
        elif entry is None:
            yield _command(line, is_started=is_continued)
        elif is_json or _COMMAND_KEYS.fullmatch(key):
            quote = value[:1] if value.startswith(("'", '"')) else ""
            yield head + quote + _command(value[len(quote) :])
        else:
            yield line
        is_continued = line.rstrip().endswith("\\")


def _is_unknown_flag(word: str) -> bool:
    return word[0] == "-" and not re.fullmatch(_PLAIN_FLAG, word)


def _command(line: str, is_started: bool = False) -> str:
    """Programs, operators, and the names of flags, scripts, packages and some programs' files stay."""
    program, end = "", 0

    def shown(match: re.Match[str]) -> str:
        nonlocal is_started, program, end
        word, at = match[0], match.start()
        # Only an unbroken run of paths and known flags is sure to belong to the program.
        before, program, end = "" if "\n" in line[end:at] else program, "", match.end()
        if word[0] in ";|&":
            is_started = False
            return word
        if _PATH.fullmatch(word):
            is_command = before in _BEFORE_A_COMMAND or not is_started
            if is_command and word[0].isalpha() and word not in ("then", "do"):
                is_started, program = True, word
                return word
            if before in _TAKE_ONLY_PATHS or (before in _TAKE_PATHS_FIRST and not _is_unknown_flag(word)):
                program = "" if word[-1] in "\"'," else before
                return word
        if _WITH_PLAIN_FLAG.match(word):
            program = "" if word[-1] in "\"'," else before
            return word
        if _KNOWN_WORDS.fullmatch(word):
            return word
        if _NAME.fullmatch(word) and _BEFORE_A_NAME.search(line, max(0, at - _LONGEST_LEAD), at):
            return word
        name = ASSIGNMENT.match(word) or re.match(r"--[\w-]+=", word)
        kept = name.end() if name else 0 if is_started or word[0] in "'\"-" else len(word)
        is_started = is_started or not name
        return word[:kept] + stars(word[kept:])

    return SHELL_WORD.sub(shown, line)
