from pathlib import Path


def keep(folder, state):
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "cart.txt").write_text(state)


def test_checks_out(output_path):
    keep(output_path, "filled")
    keep(output_path, "paid")
