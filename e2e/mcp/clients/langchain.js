import { story } from "../story.js";

const url = `${process.env.AVAL_URL}/mcp`;
const headers = { Authorization: `Bearer ${process.env.AGENT_TOKEN}` };

import { MCPAdapter } from "@langchain/mcp-adapters";

const adapter = new MCPAdapter({ servers: { aval: { url, headers } }, prefixToolNameWithServerName: false });
const tools = await adapter.listTools();

await story(tools.map((tool) => tool.name), async (name, args) => tools.find((tool) => tool.name === name)?.invoke(args));
await adapter.close();
