"""Traces meet the schedule: who runs what, who can overlap, and where they collide."""
