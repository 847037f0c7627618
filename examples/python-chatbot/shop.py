"""The shop's own functions, on fictitious orders."""

import json
from pathlib import Path
from typing import Any

FILES = Path(__file__).resolve().parent.parent / "bookshop"
orders: list[dict[str, Any]] = json.loads((FILES / "orders.json").read_bytes())


def orders_of(customer: str) -> list[dict[str, Any]]:
    return [order for order in orders if order["customer"] == customer]


def cancel_order(customer: str, id: str) -> None:
    for order in orders_of(customer):
        if order["id"] == id:
            order["state"] = "cancelled"
