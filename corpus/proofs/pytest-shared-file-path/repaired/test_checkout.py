from pathlib import Path

import pytest
from markers import mark, wait_for


@pytest.mark.parametrize(("method", "turn"), [("card", "voucher.began"), ("voucher", "card.ended")])
def test_pays(browser_name, method, turn, output_path):
    mark(f"{method}.began")
    wait_for(turn)
    Path(output_path, "receipts").mkdir(parents=True, exist_ok=True)
    Path(output_path, "receipts/receipt.txt").write_text(method)
    mark(f"{method}.ended")
