import { dynamicTool, jsonSchema, type ToolSet } from "ai";
import { type Aval, forModel } from "./client.js";
import type { Action } from "./types.js";

/**
 * The conversation's tools, for the Vercel AI SDK. Each call is proposed to Aval. Its output is the action, of which
 * the model reads what forModel gives.
 * @param agent A client with the conversation's agent token.
 */
export async function aiTools(agent: Aval): Promise<ToolSet> {
  const tools = (await agent.tools()).map(({ function: { name, description, parameters } }) => [
    name,
    dynamicTool({
      description,
      inputSchema: jsonSchema(parameters), // which checks nothing: Aval does, and logs what it refuses
      execute: async (input, { abortSignal }) => agent.propose(name, JSON.stringify(input, unrounded), { signal: abortSignal }),
      toModelOutput: ({ output }) => ({ type: "text", value: forModel(output as Action) }),
    }),
  ]);
  return Object.fromEntries(tools);
}

/** The SDK has already parsed the model's text, so a long integer may now be the id of something else. */
function unrounded(name: string, value: unknown): unknown {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new RangeError(`Nothing was done: ${name} is too large a number to pass on exactly.`);
  }
  return value;
}
