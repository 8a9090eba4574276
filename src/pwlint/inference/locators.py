"""What a locator's chain says about the control or the rows that it finds."""

from __future__ import annotations

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from pwlint.inference.addresses import OWN, noun_in
from pwlint.summary.terms import Op, Term, kinds, literals
from pwlint.summary.words import has_word, is_plural, lexicon, words_in

_FIXED_KINDS = frozenset({"env", "use"})
_POSITIONS = ("first", "last", "nth", "all")
_ROW_ROLES = ("row", "listitem", "article")
_LIST_ROLES = ("region", "table", "grid", "list", "feed")
_LONGEST_NOUN = 3
_GROUP_ROLES = ("group", "radiogroup")
_TAG_ROLES = {"a": "link", "button": "button", "tr": "row", "li": "listitem", "article": "article"}
_TAG_ROLES |= {"td": "cell", "select": "combobox", "option": "option", "nav": "navigation"}

_GAP_IN_A_PATTERN = re.compile(r"\\[sW][*+?]?|(?:[ .-]|\[[ _\\s-]+\])[*+?]|\\b")
_COMPOUND = re.compile(r"""(?:"[^"]*"|'[^']*'|\([^()]*\)|\[[^\]]*\]|[^\s>+~,])+|,""")
_TEXT_IN_SELECTOR = re.compile(r"""(?:has-text|text-is|text|aria-label|name|title)[(=]\s*(["'])(.*?)\1""")
_ROLE_IN_SELECTOR = re.compile(r"""role=["']?(\w+)""")
_POSITION_IN_SELECTOR = re.compile(r":(?:first|last|nth)-|^nth=")
_TAG = re.compile(r"[a-z]+(?![\w=-])")


class Locator(Struct, frozen=True, cache_hash=True):
    """`label` is the text of the nearest step that has any. `is_visible` says that users can read it.

    `row` is the name by which a row on the way is picked. `rows` is not empty where the chain picks
    no row by name: it is the chain up to the rows, and `is_by_position` says that one of them is taken.
    `is_all_rows` says that the chain ends there. `noun` is what the chain calls the rows.
    `is_own` says that some step holds a value which differs between tests, or is not known.
    `group` names the set of choices that the control is one of. With `is_widened`, another locator may do.
    """

    role: str = ""
    label: str = ""
    words: tuple[str, ...] = ()
    is_visible: bool = True
    name: Term = None
    row: Term = None
    rows: tuple[tuple[str, str], ...] = ()
    is_by_position: bool = False
    is_all_rows: bool = False
    noun: str = ""
    is_own: bool = False
    is_strict: bool = True
    all_words: frozenset[str] = frozenset()
    group: str = ""
    is_widened: bool = False

    @property
    def shown(self) -> str:
        """The label for a message: of a pattern such as `^(Save|Saving)$`, the first choice."""
        return self.label.partition("|")[0].strip("(?:^$ ") if "|" in self.label else self.label


class _Step(Struct):
    """`code` is a test id or a selector, and `name` a text that the element has."""

    role: str = ""
    code: str = ""
    name: Term = None
    is_picked: bool = False
    is_any: bool = False
    is_widened: bool = False

    def is_row(self, listed: str) -> bool:
        words = words_in(self.code)
        is_named_so = has_word(words[-1:], "row") and not has_word(words, "styling")
        if listed and not is_plural(self.code):
            is_named_so |= " ".join(word for word in words if word not in lexicon("layout")) == listed
        return not self.is_widened and (self.role in _ROW_ROLES or (not self.role and is_named_so))


def plain_text(term: Term) -> str:
    """The fixed text of a string or a regular expression."""
    if type(term) is str:
        return term.strip()
    if type(term) is Op and term.name == "regex":
        text = _GAP_IN_A_PATTERN.sub(" ", " ".join(literals(term.args[0])))
        return text.replace("\\", "").strip("^$ ")
    return " ".join(literals(term))


def is_fixed(term: Term) -> bool:
    return kinds(term) <= _FIXED_KINDS


def _key(name: Term) -> Term:
    return None if name is None else plain_text(name) or OWN if not kinds(name) else name


@lru_cache(maxsize=8192)
def read_locator(chain: tuple[Term, ...], listed: str = "") -> Locator:
    """On a page that lists invoices, an element whose test id is `invoice` is a row."""
    steps = _steps(chain)
    if not steps:
        return Locator()
    last = steps[-1]
    labelled = next((step for step in reversed(steps) if plain_text(step.name) or words_in(step.code)), last)
    label = plain_text(labelled.name) or labelled.code
    said = frozenset(word for step in steps for word in (step.role, *words_in(step.code)))
    found = Locator(
        role=last.role,
        label=label,
        words=words_in(label),
        is_visible=label != labelled.code,
        name=_key(last.name),
        is_own=not all(is_fixed(call) for call in chain if isinstance(call, Op) and call.name != "nth"),
        group=next((plain_text(step.name) for step in steps[:-1] if step.role in _GROUP_ROLES), ""),
        is_widened=any(step.is_widened for step in steps),
        is_strict=not any(step.is_picked for step in steps),
        all_words=said.union(*(words_in(plain_text(step.name)) for step in steps)),
    )
    index = next((index for index, step in enumerate(steps) if step.is_row(listed)), None)
    if index is None or has_word(_context(steps[: index + 1]), "not-records"):
        return found
    row, found = steps[index], replace(found, noun=_noun(steps[: index + 1]))
    if len(found.noun.split()) > _LONGEST_NOUN:
        return replace(found, row=OWN)
    if row.name is not None or (found.is_own and not row.is_picked):
        return replace(found, row=OWN if row.name is None else _key(row.name))
    if any(step.name is not None and step.role not in _LIST_ROLES for step in steps[:index]):
        return found
    return replace(
        found,
        rows=tuple((step.role, step.code) for step in steps[: index + 1]),
        is_by_position=row.is_picked and not row.is_any,
        is_all_rows=row is last and not row.is_picked,
    )


def _context(steps: list[_Step]) -> list[str]:
    names = (plain_text(step.name) for step in steps[:-1])
    return [
        word for text in (*names, *(f"{step.role} {step.code}" for step in steps)) for word in words_in(text)
    ]


def _noun(steps: list[_Step]) -> str:
    for step in reversed(steps):
        name = plain_text(step.name)
        if step.role in _LIST_ROLES and is_plural(name):
            return noun_in(words_in(name))
        words = words_in(step.code)
        named = [word for word in words if word not in lexicon("row", "layout")]
        if named and has_word(words[-1:], "row", "list") and not has_word(words, "styling"):
            return noun_in(named)
    return ""


def _steps(chain: tuple[Term, ...]) -> list[_Step]:
    steps: list[_Step] = []
    for call in chain:
        assert isinstance(call, Op)
        first, name = call.args
        if call.name == "getByRole":
            steps.append(_Step(role=plain_text(first), name=name))
        elif call.name == "getByTestId":
            steps.append(_Step(code=plain_text(first)))
        elif call.name.startswith("getBy"):
            steps.append(_Step(role="text" if call.name == "getByText" else "", name=first))
        elif call.name in ("locator", "frameLocator"):
            steps += _selector_steps(first)
        if not steps:
            continue
        if call.name in ("locator", "filter") and name is not None:
            steps[-1].name = name
        steps[-1].is_picked |= call.name in _POSITIONS
        steps[-1].is_any |= call.name == "all" or (call.name == "nth" and not isinstance(first, int))
        steps[-1].is_widened |= call.name in ("or", "and")
    return steps


def _selector_steps(selector: Term) -> list[_Step]:
    text = plain_text(selector)
    if text.startswith("text="):
        return [_Step(role="text", name=text.removeprefix("text=").strip("\"'/"))]
    if not isinstance(selector, str) or text.startswith(("/", "(", "xpath=", "..")):
        return [_Step(code=text, is_widened=kinds(selector) <= _FIXED_KINDS)]
    steps: list[_Step] = []
    for compound in _COMPOUND.findall(text):
        if compound == ",":
            break
        named, role, tag = (
            _TEXT_IN_SELECTOR.search(compound),
            _ROLE_IN_SELECTOR.search(compound),
            _TAG.match(compound),
        )
        is_picked = bool(_POSITION_IN_SELECTOR.search(compound))
        if compound.startswith("nth=") and steps:
            steps[-1].is_picked = True
            continue
        kind = role[1] if role else _TAG_ROLES.get(tag[0], "") if tag else ""
        steps.append(
            _Step(
                kind,
                compound.partition(":")[0],
                named[2] if named else OWN if ":has(" in compound else None,
                is_picked,
            )
        )
    return steps or [_Step()]
