import { story } from "../story.js";

const url = `${process.env.AVAL_URL}/mcp`;
const headers = { Authorization: `Bearer ${process.env.AGENT_TOKEN}` };

import { createMCPClient } from "@ai-sdk/mcp";

const client = await createMCPClient({ transport: { type: "http", url, headers } });
const tools = await client.tools();

await story(Object.keys(tools), async (name, args) => tools[name].execute(args, { toolCallId: name, messages: [], context: {} }));
await client.close();
