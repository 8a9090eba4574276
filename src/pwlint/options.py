"""What a run is asked to do."""

from __future__ import annotations

from msgspec import Struct, field

from pwlint.knowledge import Knowledge


class UsageError(Exception):
    """The run cannot be done as asked. The message is one line for the user."""


class WhatIf(Struct, frozen=True):
    """Overrides of the schedule, as Playwright's flags of the same names would make them."""

    workers: int | None = None
    shards: int | None = None
    retries: int | None = None
    fully_parallel: bool = False


class Options(Struct, frozen=True, kw_only=True):
    """`cwd` and `paths` are absolute and in `/` form. The paths choose what is reported.

    `overlays` stand in for the content of files. `playwright_configs` replace the search for configs.
    """

    cwd: str
    paths: tuple[str, ...] = ()
    select: tuple[str, ...] = ("default",)
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    what_if: WhatIf = WhatIf()
    use_cache: bool = True
    jobs: int | None = None
    overlays: dict[str, bytes] = field(default_factory=dict)
    playwright_configs: tuple[str, ...] = ()
    knowledge: Knowledge = Knowledge()
