from pathlib import Path

import pytest
from markers import mark, wait_for


@pytest.mark.parametrize(("method", "turn"), [("card", "voucher.began"), ("voucher", "card.ended")])
def test_pays(browser_name, method, turn):
    mark(f"{method}.began")
    wait_for(turn)
    Path("receipts").mkdir(exist_ok=True)
    Path("receipts/receipt.txt").write_text(method)
    mark(f"{method}.ended")
