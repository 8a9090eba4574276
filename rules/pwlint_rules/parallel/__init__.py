"""Executions that meet at one address."""
