import os
from collections.abc import Callable

from aval_client import Aval, for_model, is_pending

import shop

aval = Aval(os.environ["AVAL_URL"], os.environ["AVAL_APP_KEY"])


def serve_tools() -> None:
    """Aval calls these once its rules, and the visitor, have agreed. The grant says for whom."""
    aval.with_token(os.environ["AVAL_RUNNER_KEY"]).serve("shop", {
        "list_orders": lambda _, call: {"orders": shop.orders_of(call.grant["sub"])},
        "cancel_order": lambda args, call: shop.cancel_order(call.grant["sub"], args["id"]),
    })  # fmt: skip


class Connection:
    def __init__(self, customer: str) -> None:
        conversation = aval.open(user={"id": customer})
        self.id, self.user_token = conversation["id"], conversation["user_token"]  # the token is for the card alone
        self.agent = aval.with_token(conversation["agent_token"])
        self.tools = self.agent.tools()

    def call(self, tool: str, arguments: str) -> str:
        return for_model(self.agent.propose(tool, arguments))


def follow_outcomes(tell: Callable[[str, str], None]) -> None:
    """An action can end long after the model's turn did."""
    for action, _ in aval.events():
        if not is_pending(action):
            tell(action.get("conversation", ""), f"Action {action['id']} is now {action['status']}.")
