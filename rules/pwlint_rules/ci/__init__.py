"""Evidence that survives the run, and is lost in the workflow."""
