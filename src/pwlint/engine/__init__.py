"""Finds a suite's files, has them traced, runs the rules and turns their findings into a report."""
