"""Builds reports for the output tests, and renders them."""

import io

from pwlint.output.formats import write_report
from pwlint.report import Place, Report, ReportedEdit, ReportedFinding, ReportedFix


def place(source, text, message="here", path="a.ts"):
    """The place of the first `text` in `source`."""
    start = source.index(text)
    return Place(message, path, *_position(source, start), *_position(source, start + len(text)))


def finding(at, *related, **fields):
    defaults = {"rule": "a-rule", "severity": "error", "message": "it broke", "hint": "", "holds_under": ()}
    defaults["fingerprint"] = "f"
    span = {name: getattr(at, name) for name in ("path", "line", "column", "end_line", "end_column")}
    return ReportedFinding(label=at.message, related=related, **span, **defaults | fields)


def fix(safety, *edits, title="Add `await`"):
    return ReportedFix(title, safety, edits or (ReportedEdit("a.ts", 1, 1, 1, 1, "await "),))


def report(*findings, **fields):
    return Report(findings=findings, **{"files": 3, "tests": 5, "problems": ()} | fields)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def render(report, name="full", sources=None, out=None, **options):
    """What goes to standard output and to standard error."""
    out, err = out or io.StringIO(), io.StringIO()
    write_report(report, name, lambda path: (sources or {}).get(path, "").splitlines(), out, err, **options)
    out.seek(0)
    return out.read(), err.getvalue()


def _position(source, offset):
    return source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
