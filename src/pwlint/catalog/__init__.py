"""What Playwright, Node and common packages do."""

from pwlint.catalog import (
    arrays,
    assertions,
    asynchrony,
    browser,
    databases,
    entries,
    filesystem,
    handles,
    json_files,
    library,
    listings,
    lodash,
    node,
    objects,
    observations,
    pages,
    pipelines,
    playwright_api,
    ports,
    programs,
    randomness,
    redirections,
    requests,
    services,
    test_info,
    working_folder,
)
from pwlint.catalog.library import Catalog
from pwlint.catalog.registry import order_guesses

__all__ = ["Catalog"]

# Every module with handlers. Guesses are tried in this order, and a runner's after them all.
order_guesses(
    redirections,
    programs,
    *(library, playwright_api, node, objects, arrays, asynchrony, randomness, test_info, assertions, browser),
    *(json_files, listings, lodash, pipelines, working_folder),
    *(entries, pages, requests, services, observations, handles, filesystem, ports, databases),
)
