import { story } from "../story.js";

const url = `${process.env.AVAL_URL}/mcp`;
const headers = { Authorization: `Bearer ${process.env.AGENT_TOKEN}` };

import { MCPServerStreamableHttp } from "@openai/agents";

const aval = new MCPServerStreamableHttp({ url, requestInit: { headers }, clientSessionTimeoutSeconds: 60 });
await aval.connect();

await story((await aval.listTools()).map((tool) => tool.name), (name, args) => aval.callTool(name, args));
await aval.close();
