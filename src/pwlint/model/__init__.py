"""Traces times the schedule: who runs what, under which address, and who can meet there."""
