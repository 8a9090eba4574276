"""Reading which features and steps a config names: playwright-bdd's calls, and Cucumber's profiles."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pwlint.catalog.registry import Invocation, calls
from pwlint.interpreter.calls import call_back, get_member
from pwlint.interpreter.convert import settled
from pwlint.interpreter.expressions import spread_into
from pwlint.interpreter.machine import Machine
from pwlint.interpreter.modules import default_export, load
from pwlint.interpreter.values import Closure, Obj, Value
from pwlint.runners.configs import setting_of
from pwlint.source import Site
from pwlint.summary import paths
from pwlint.summary.file_summary import Setting
from pwlint.summary.terms import Term, concat
from pwlint.workspace.paths import parent

if TYPE_CHECKING:
    from pwlint.frontends.yaml import Yaml

_OUTPUT = ".features-gen"
_DEEPEST_SETTING = 4


class BddConfigs:
    def __init__(self) -> None:
        self.defined: list[Setting] = []


def _define(c: Invocation, default_output: Term) -> Term:
    config = c.m.object()
    spread_into(c.m, config, c.arg(0))
    given = setting_of(c.m, config, c.site, _DEEPEST_SETTING)
    output = paths.resolve([parent(c.m.entry), given["outputDir"].value or default_output])
    given.fields = {**(given.fields or {}), "outputDir": Setting(c.site, output)}
    c.m.state(BddConfigs).defined.append(given)
    return output


calls("bdd.defineBddConfig")(lambda c: _define(c, _OUTPUT))


@calls("bdd.defineBddProject")
def _define_project(c: Invocation) -> Value:
    name = setting_of(c.m, c.option(0, "name"), c.site, 0).value
    return c.m.object(name=name, testDir=_define(c, concat([_OUTPUT, "/", name or ""])))


@calls("bdd.cucumberReporter")
def _reporter(c: Invocation) -> Value:
    return c.m.array(["playwright-bdd/reporter/cucumber", c.m.unknown()])


def read_bdd_configs(m: Machine) -> Setting:
    """A list of what `defineBddConfig` was given."""
    default_export(m, m.entry)
    return Setting(Site(m.entry, 0, 0), items=m.state(BddConfigs).defined)


def read_profiles(m: Machine) -> Setting:
    """Each export is a profile, unless the default one is a function that gives them all."""
    module, site = load(m, m.entry), Site(m.entry, 0, 0)
    profiles = module.commonjs.slots.get("exports")
    if module.code.exports:
        profiles = m.object(**{name: get_member(m, module, name) for name in module.code.exports})
    if isinstance(profiles, Obj) and isinstance(function := profiles.slots.get("default"), Closure):
        profiles = settled(call_back(m, function, (), site))
    return setting_of(m, profiles, site, _DEEPEST_SETTING)


def yaml_setting(node: Yaml) -> Setting:
    if node.text is not None:
        return Setting(node.site, node.text)
    if node.items:
        return Setting(node.site, items=[yaml_setting(each) for each in node.items])
    return Setting(node.site, fields={key: yaml_setting(each) for key, each in node.fields.items()})
