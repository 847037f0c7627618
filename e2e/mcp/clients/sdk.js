import { story } from "../story.js";

const url = `${process.env.AVAL_URL}/mcp`;
const headers = { Authorization: `Bearer ${process.env.AGENT_TOKEN}` };

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const client = new Client({ name: "my-agent", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
const { tools } = await client.listTools();

await story(tools.map((tool) => tool.name), (name, args) => client.callTool({ name, arguments: args }));
await client.close();
