"""The logins that tests act under."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from pwlint.conflicts.accesses import Access
from pwlint.conflicts.context import LaunchContext
from pwlint.conflicts.policies import OnBackend, is_ordinary
from pwlint.conflicts.resources import Resource, Shown, Verdict, held_apart
from pwlint.conflicts.subjects import base_url
from pwlint.schedule.executions import Execution
from pwlint.summary.effects import Effect, FileEffect, RecordEffect
from pwlint.summary.file_summary import UNSET
from pwlint.summary.terms import Op, Term, fields_of, holes, items_of


class Login(NamedTuple):
    """`key` is the path of a saved state, a user's name or a token."""

    kind: Literal["nobody", "saved", "user", "token", "own"]
    key: Term = None

    @property
    def is_shared(self) -> bool:
        return self.kind in ("saved", "user", "token")


NOBODY, OWN_LOGIN = Login("nobody"), Login("own")


def is_own(value: Term) -> bool:
    """Whether it differs between the tests that run at once, or may do so."""
    return any(hole.lifetime or hole.kind.endswith("Index") for hole in holes(value))


def login_of(run: Execution, login: Term) -> Login:
    if not isinstance(login, Op):
        return NOBODY
    key = run.value(login.args[0])
    if login.name != "saved":
        return (
            OWN_LOGIN if is_own(run.value(login)) else Login("user" if login.name == "user" else "token", key)
        )
    if key is None or items_of(fields_of(key).get("cookies")) == ():
        return NOBODY if login.args[1] is None else OWN_LOGIN
    return OWN_LOGIN if is_own(key) else Login("saved", key if fields_of(key) else run.path(login.args[0]))


class _SharedLogin(OnBackend[Effect]):
    kind = "shared login"
    layer = "identity"
    remedy = "own-account"
    addressing = "singularity"

    def title(self, shown: Shown) -> str:
        return shown(self.address)

    def why_safe(self) -> Verdict:
        found = self.overlaps_with(self.accesses, ())
        if found.within_run or found.across_shards:
            return Verdict("unseen", "one-user-at-once")
        return held_apart(self.launch, found.barriers) if found.barriers else Verdict("cold", "one-user")


class Logins:
    """The logins of one launch."""

    def __init__(self, context: LaunchContext) -> None:
        self._context = context

    @cached_property
    def users(self) -> dict[Login, list[Access[Effect]]]:
        """Each test, at the place where it gets the login."""
        users: dict[Login, list[Access[Effect]]] = {}
        for summary, routine in self._context.routines:
            for run in self._context.schedule.executions(summary, routine) if routine.logins else ():
                for held, site in routine.logins if not run.retry else ():
                    if (login := login_of(run, held)).is_shared:
                        place = site if site.file else run.project.use.get("storageState", UNSET).site
                        users.setdefault(login, []).append(
                            Access(run, Effect(site=place), run.path_conditions, "read")
                        )
        return users

    @cached_property
    def _saved_as(self) -> dict[Login, Login]:
        """The user whom a routine signed in before it saved a state."""
        found: dict[Login, Login] = {}
        for summary, routine in self._context.routines:
            signed_in: Term = None
            for effect in routine.effects if routine.shows_server else ():
                if isinstance(effect, RecordEffect) and effect.action == "login":
                    signed_in = effect.login or signed_in
                elif (
                    isinstance(effect, FileEffect)
                    and effect.action == "write"
                    and effect.callee.endswith("storageState")
                ):
                    for run in self._context.schedule.executions(summary, routine)[:1]:
                        if (login := login_of(run, signed_in)).kind == "user":
                            found[Login("saved", run.path(effect.path))] = login
        return found

    def account_of(self, login: Login) -> Login:
        return self._saved_as.get(login, login) if login.kind == "saved" else login

    def users_of_account(self, account: Login) -> list[Access[Effect]]:
        aliases = (saved for saved, login in self._saved_as.items() if login == account)
        return [use for login in (account, *aliases) for use in self.users.get(login, ())]

    def shared(self) -> Iterator[Resource[Effect]]:
        launch = self._context.launch
        for login, users in self.users.items():
            if login.kind != "token" and (ordinary := list(filter(is_ordinary, users))):
                project = ordinary[0].execution.project
                backend = launch.backend(project, base_url(launch, project))
                yield _SharedLogin(self._context, login.key, ordinary, backend=backend)
