"""What Playwright, Node and common packages do. Importing a module registers its handlers."""

from pwlint.catalog import arrays, asynchrony, browser, databases, filesystem, forms, objects
from pwlint.catalog.library import Catalog

__all__ = ["Catalog", "arrays", "asynchrony", "browser", "databases", "filesystem", "forms", "objects"]
