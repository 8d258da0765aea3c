// Whole tasks: the calls, tokens and time that each tool needs, and whether the application ends in the right state.

import { countTokens } from 'gpt-tokenizer';

import { printTable } from '../race.mjs';
import { giteaTasks } from './gitea.mjs';
import { libraryTasks } from './libraries.mjs';

/**
 * @typedef {import('../tools.mjs').Tool} Tool
 * @typedef {(string | RegExp)[]} Step a command's words, where a pattern stands for a ref
 * @typedef {Step[][]} Script its calls, after the one that opens the page; steps share one, as with `&&`, while none needs what another shows
 * @typedef {{ title: string, tabvalet: Script, peers?: Script } & Record<string, any>} Scripts the shortest that each tool's skill teaches, by its name
 * @typedef {Scripts & { prepare: (tool: Tool) => Promise<string>, isRight: (tool: Tool) => Promise<boolean> }} Task `prepare` gives the first page
 * @typedef {{ calls: number, commands: number, tokens: number, ms: number, isRight: boolean }} Cost
 */

/** playwright-cli lists the other tools' tabs, which it would not have by itself. */
const OTHER_TABS = /### Open tabs\n(- .*\n)*/;

/** Each tool's words for the steps that differ among them. @type {Record<string, Record<string, (text: string) => string[][]>>} */
const WORDS = {
  tabvalet: { open: (url) => [['navigate', url, '--observe']] },
  'agent-browser': {
    open: (url) => [['open', url], ['snapshot', '-i']],
    look: () => [['snapshot', '-i']],
    keys: (text) => [['keyboard', 'type', text]],
    insert: (text) => [['keyboard', 'inserttext', text]],
    paste: (text) => [['clipboard', 'write', text], ['press', 'Control+v']],
    await: (text) => [['wait', '--text', text]],
    awaitAnswer: (text) => [['wait', '--text', text]],
    pause: (ms) => [['wait', ms]],
    arrive: (path) => [['wait', '--url', `**${path}`]],
  },
  'playwright-cli': {
    open: (url) => [['goto', url], ['snapshot']],
    look: () => [['snapshot']],
    keys: (text) => [['type', text]],
    insert: (text) => [['run-code', `page => page.keyboard.insertText(${JSON.stringify(text)})`]],
    paste: (text) => [['run-code', `page => page.evaluate(text => navigator.clipboard.writeText(text), ${JSON.stringify(text)})`], ['press', 'Control+v']],
    // Its `fill` does not wait for a search that the text starts. Its clicks and keys wait for the page to settle.
    awaitAnswer: (text) => [['run-code', `page => page.getByText(${JSON.stringify(text)}).first().waitFor()`]],
    await: () => [],
    pause: () => [],
    arrive: () => [],
  },
};

/**
 * @param {Tool} tool
 * @param {Task} task
 * @returns {Promise<Cost>}
 */
async function attempt(tool, task) {
  const url = await task.prepare(tool);
  // A failed attempt may have left a page that asks before it goes.
  await tool.run(tool.name === 'tabvalet' ? 'evaluate' : 'eval', "addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), true)").catch(() => {});
  // So that no tool pays for the browser's first sight of the page.
  for (const address of [url, 'about:blank']) await tool.navigate(address);
  const script = [[['open', url]], ...(task[tool.name] ?? task.peers)];
  const cost = { calls: 0, commands: 0, tokens: 0, ms: 0 };
  let shown = '';
  /** @param {string | RegExp} word a pattern stands for the ref on the line that it matches, in the latest view that has one */
  const resolved = (word) => {
    const ref = typeof word === 'string' ? word : shown.split('\n').flatMap((line) => (word.test(line) && tool.refIn(line)) || [])[0];
    if (ref === undefined) throw new Error(`it was shown no ${word}`);
    return ref;
  };
  try {
    for (const call of script) {
      cost.calls++;
      for (const words of call.flatMap(([step, ...rest]) => WORDS[tool.name][step]?.(rest[0]) ?? [[step, ...rest.map(resolved)]])) {
        cost.commands++;
        const began = performance.now();
        const output = await tool.run(...words).catch((error) => Promise.reject(new Error(`${words[0]}: ${error.message}`)));
        const ms = performance.now() - began;
        if (process.env.TABVALET_TRANSCRIPTS) console.error(`$ ${tool.name} ${words.join(' ')}  # ${ms.toFixed(0)} ms\n${output}`);
        cost.ms += ms;
        cost.tokens += countTokens(`${tool.name} ${words.join(' ')}\n${output.replace(OTHER_TABS, '')}`);
        shown = `${output}\n${shown}`;
      }
    }
  } catch (error) {
    console.error(`${task.title}, ${tool.name}: ${/** @type {Error} */ (error).message.slice(0, 300)}`);
  }
  return { ...cost, isRight: await task.isRight(tool) };
}

/**
 * @param {import('../stage.mjs').Stage} stage
 * @param {Tool[]} tools tabvalet first
 */
export async function tasks(stage, tools) {
  const all = [...libraryTasks(stage), ...(await giteaTasks(stage, tools[0]))];
  const chosen = all.filter(({ title }) => new RegExp(process.env.TABVALET_TASKS ?? '').test(title));
  /** @type {Cost[][]} */
  const costs = [];
  for (const task of chosen) {
    costs.push([]);
    for (const tool of tools) costs.at(-1)?.push(await attempt(tool, task));
  }
  const cell = (/** @type {Cost} */ { calls, tokens, ms, isRight }) => (isRight ? `${calls} / ${tokens} / ${ms.toFixed(0)}` : 'wrong');
  const names = tools.map(({ name }) => name);
  printTable(['Calls / tokens / ms', ...names], costs.map((row, index) => [chosen[index].title, ...row.map(cell)]));

  // A wrong attempt is often a short one, so each peer is compared only where both ended right.
  const ratio = (/** @type {number} */ peer, /** @type {'calls' | 'commands' | 'tokens' | 'ms'} */ measure) => {
    const shared = costs.filter((row) => row[0].isRight && row[peer].isRight);
    const [own, theirs] = [0, peer].map((tool) => shared.reduce((sum, row) => sum + row[tool][measure], 0));
    return (own / theirs).toFixed(2);
  };
  printTable(
    ['', ...names],
    [
      ['Ended right', ...tools.map((_, tool) => costs.filter((row) => row[tool].isRight).length)],
      .../** @type {const} */ (['calls', 'commands', 'tokens', 'ms']).map((measure) => [`tabvalet's ${measure} to its`, ...tools.map((_, tool) => ratio(tool, measure))]),
    ],
  );
}
