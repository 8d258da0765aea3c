// A scripted stand-in for a model, on loopback, in the three APIs that the harnesses speak. Its argument is a list of
// [tool, input]. It prints its address; /seen gives the last request that offered tabvalet's tools.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const script = JSON.parse(process.argv[2]);
const DONE = 'The task is done.';
let seen = {};

const APIS = {
  messages: {
    tools: (request) => request.tools ?? [],
    results: (request) => request.messages.flatMap((message) => message.content).filter((part) => part.type === 'tool_result'),
    events(tool, input, id) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const block = tool ? { type: 'tool_use', id, name: tool.name, input: {} } : { type: 'text', text: '' };
      const delta = tool ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text: DONE };
      return [
        { type: 'message_start', message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage } },
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ];
    },
  },
  responses: {
    tools: (request) => (request.tools ?? []).flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? tool),
    results: (request) => request.input.filter((item) => item.type === 'function_call_output'),
    events(tool, input, id) {
      const item = tool
        ? { type: 'function_call', call_id: id, name: tool.name, namespace: tool.namespace, arguments: JSON.stringify(input) }
        : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: DONE }] };
      return [
        { type: 'response.created', response: { id } },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id } },
      ];
    },
  },
  streamGenerateContent: {
    tools: (request) => (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []),
    results: (request) => request.contents.flatMap((content) => content.parts).filter((part) => part.functionResponse),
    events(tool, args, id) {
      const part = tool ? { functionCall: { id, name: tool.name, args } } : { text: DONE };
      return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
    },
  },
};

const server = createServer(async (incoming, outgoing) => {
  const body = await text(incoming);
  if (incoming.url === '/seen') return outgoing.end(JSON.stringify(seen));
  const api = APIS[incoming.url.split('?')[0].split(/[/:]/).at(-1)];
  if (!api) return outgoing.writeHead(404).end();
  const request = JSON.parse(body);
  const [tools, results] = [api.tools(request).filter((tool) => `${tool.namespace}${tool.name}`.includes('tabvalet')), api.results(request)];
  if (tools.length > 0) seen = { tools, results, request: body };
  const [name, input] = script[results.length] ?? [];
  const tool = tools.find((offered) => `${offered.namespace}_${offered.name}`.match(`tabvalet_+${name}$`));
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of api.events(tool, input, `call_${results.length}`)) {
    outgoing.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  }
  outgoing.end();
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
