"""Settings files: finding them, checking them, and what they say."""
