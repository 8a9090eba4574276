"""Runs IR on abstract values. It names no library; the catalog supplies those."""
