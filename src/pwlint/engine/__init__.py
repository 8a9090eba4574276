"""Finds a suite, traces it, runs the rules and assembles the report."""
