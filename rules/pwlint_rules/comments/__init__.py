"""Rules about pwlint's own comments."""
