import { story } from "../story.js";

const url = `${process.env.AVAL_URL}/mcp`;
const headers = { Authorization: `Bearer ${process.env.AGENT_TOKEN}` };

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const client = new Client({ name: "my-agent", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
const { tools } = await client.listTools();

if (client.getNegotiatedProtocolVersion() !== "2026-07-28") throw new Error("the newest revision was not chosen");
await story(tools.map((tool) => tool.name), (name, args) => client.callTool({ name, arguments: args }));
await client.close();
