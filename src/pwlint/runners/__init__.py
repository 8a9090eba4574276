"""Drives the interpreter as a test runner would, and returns traces."""
