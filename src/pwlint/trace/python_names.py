"""Python's names for Playwright's calls, which a trace keeps under JavaScript's."""

from __future__ import annotations

import re

from pwlint.source import Site

RENAMED = {
    "query_selector": "$",
    "query_selector_all": "$$",
    "eval_on_selector": "$eval",
    "eval_on_selector_all": "$$eval",
    "expect_event": "waitForEvent",
    "expect_navigation": "waitForNavigation",
    "expect_request": "waitForRequest",
    "expect_response": "waitForResponse",
}


def name_at(site: Site, method: str) -> str:
    """The name of a Playwright method or matcher, in the language of the site's file."""
    if not site.is_python:
        return method
    renamed = next((own for own, shared in RENAMED.items() if shared == method), None)
    return renamed or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", method).lower()
