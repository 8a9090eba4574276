"""`pwlint audit` and `pwlint explain`: the model's surfaces, laid out for people and programs."""
