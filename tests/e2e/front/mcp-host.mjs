// An MCP host built on the official client. It starts the server that its arguments name, then makes the calls that
// arrive as JSON lines, and answers each with one.
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { countTokens } from 'gpt-tokenizer';

const [negotiation, command, ...args] = process.argv.slice(2);
const client = new Client({ name: 'Test host', version: '1' }, { versionNegotiation: { mode: negotiation } });
const transport = new StdioClientTransport({ command, args, env: process.env });
const say = (message) => console.log(JSON.stringify(message));

await client.connect(transport);
const { tools } = await client.listTools();
// A model is not shown the annotations.
const tokens = countTokens(JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))));
say({ pid: transport.pid, instructions: client.getInstructions(), tools, tokens });

let latest;
for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  if (call === 'cancel') {
    latest.abort();
    continue;
  }
  latest = new AbortController();
  const progress = [];
  const options = { signal: latest.signal, onprogress: ({ message }) => progress.push(message) };
  client.callTool(call, options).then(
    (result) => say({ ...result, progress }),
    (error) => say({ failed: error.message }),
  );
}
await client.close();
