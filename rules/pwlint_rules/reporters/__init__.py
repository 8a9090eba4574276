"""Results that are lost on their way into a report."""
