import { Aval, forModel, isPending } from "@aval-gateway/client";
import { cancelOrder, ordersOf } from "./shop.js";

const { AVAL_URL = "", AVAL_APP_KEY = "", AVAL_RUNNER_KEY = "" } = process.env;
const aval = new Aval(AVAL_URL, AVAL_APP_KEY);

// Aval calls these once its rules, and the visitor, have agreed. The grant says for whom.
export const serveTools = () => aval.withToken(AVAL_RUNNER_KEY).serve("shop", {
  list_orders: (_, { grant }) => ({ orders: ordersOf(grant.sub) }),
  cancel_order: ({ id }, { grant }) => cancelOrder(grant.sub, id),
});

export async function connect(/** @type {string} */ customer) {
  const { id, agent_token, user_token } = await aval.open({ user: { id: customer } });
  const agent = aval.withToken(agent_token);
  /** @type {(tool: string, args: string) => Promise<string>} */
  const call = async (tool, args) => forModel(await agent.propose(tool, args));
  return { id, tools: await agent.tools(), call, userToken: user_token }; // the token is for the card alone
}

// An action can end long after the model's turn did.
export async function followOutcomes(/** @type {(conversation: string, news: string) => void} */ tell) {
  for await (const { action } of aval.events()) {
    if (!isPending(action)) tell(action.conversation ?? "", `Action ${action.id} is now ${action.status}.`);
  }
}
