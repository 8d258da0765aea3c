// tabvalet and its peers behind one interface, each in a window of its own.

import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { REPOSITORY } from './server.mjs';

const PEER_VERSIONS = { 'agent-browser': '0.41.2', '@playwright/cli': '0.1.22' };
const PEERS_FOLDER = join(REPOSITORY, 'target/bench-peers');

/**
 * @typedef {import('./stage.mjs').Stage} Stage
 * @typedef {Awaited<ReturnType<Stage['chromium']>>} Chromium
 * @typedef {(...words: string[]) => Promise<string>} Run one whole command; gives its output, or fails as it did
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {Run} run
 * @property {(url: string) => Promise<string>} navigate
 * @property {() => Promise<string>} snapshot of the whole page
 * @property {(verb: string, target: string, value?: string) => Promise<string>} act
 * @property {(file: string) => Promise<string>} screenshot
 * @property {(fields: [selector: string, value: string][]) => Promise<string>} fillAll in one command
 * @property {() => Promise<string>} dismiss the page's dialog
 * @property {(line: string) => string | undefined} refIn a line of its snapshot
 */

/**
 * @param {Stage} stage
 * @param {string} program
 * @param {NodeJS.ProcessEnv} env
 * @returns {Run}
 */
function runner(stage, program, env) {
  const options = { cwd: stage.home, env: { PATH: process.env.PATH, HOME: stage.home, ...env }, maxBuffer: 1 << 28 };
  return async (...words) => (await promisify(execFile)(program, words, options)).stdout;
}

/**
 * A daemon of its own, with no session yet.
 * @param {Stage} stage
 * @returns {{ run: Run, inSession: (id: string) => Run }}
 */
export function tabvaletDaemon(stage) {
  const binary = process.env.TABVALET ?? join(REPOSITORY, 'target/release/tabvalet');
  const mapper = join(REPOSITORY, 'node_modules/chromium-bidi/out/Default/gen/src/mapperTab.js');
  const env = { TABVALET_HOME: mkdtempSync(join(stage.home, 'tabvalet-')), TABVALET_MAPPER: mapper };
  const run = runner(stage, binary, env);
  stage.defer(() => run('daemon', 'stop'));
  return { run, inSession: (id) => runner(stage, binary, { ...env, TABVALET_SESSION: id }) };
}

/**
 * @param {Stage} stage
 * @param {{ profile: string }} browser
 * @returns {Promise<Tool>}
 */
export async function startTabvalet(stage, { profile }) {
  const daemon = tabvaletDaemon(stage);
  const run = daemon.inSession(JSON.parse(await daemon.run('session', 'start', '--profile', profile, '--json')).session_id);
  return {
    name: 'tabvalet',
    run,
    navigate: (url) => run('navigate', url),
    snapshot: () => run('snapshot', '--max-tokens', '0'),
    act: (verb, target, value) => run(verb, target, ...(value === undefined ? [] : ['--value', value])),
    screenshot: (file) => run('screenshot', '--out', file),
    fillAll: (fields) => run('batch', ...fields.map(([selector, value]) => `fill '${selector}' --value '${value}'`)),
    dismiss: () => run('dialog', 'dismiss'),
    refIn: (line) => /@e\d+/.exec(line)?.[0],
  };
}

/**
 * @param {Stage} stage
 * @param {Chromium} chromium
 * @returns {Promise<Tool[]>}
 */
export async function startPeers(stage, chromium) {
  const versionOf = (/** @type {string} */ name) => {
    const manifest = join(PEERS_FOLDER, 'node_modules', name, 'package.json');
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version;
  };
  const peers = Object.entries(PEER_VERSIONS);
  if (peers.some(([name, version]) => versionOf(name) !== version)) {
    const packages = peers.map((peer) => peer.join('@'));
    execFileSync('npm', ['install', '--no-save', '--no-audit', '--loglevel=error', '--prefix', PEERS_FOLDER, ...packages]);
  }
  for (const name of ['agent-browser', 'playwright-cli']) await chromium.openWindow(stage.server.url(`core/form.html?${name}`));
  return [await startAgentBrowser(stage, chromium), await startPlaywright(stage, chromium)];
}

/**
 * @param {Stage} stage
 * @param {Chromium} chromium
 * @returns {Promise<Tool>}
 */
async function startAgentBrowser(stage, { port }) {
  const folder = join(PEERS_FOLDER, 'node_modules/agent-browser/bin');
  await runner(stage, join(folder, 'agent-browser.js'), {})('connect', port);
  // From here on its native binary, which spares it the start of Node.
  const run = runner(stage, join(folder, `agent-browser-${process.platform}-${process.arch}`), {});
  stage.defer(() => run('close'));
  await run('tab', /(t\d+).*\?agent-browser/.exec(await run('tab', 'list'))[1]);
  return {
    name: 'agent-browser',
    run,
    navigate: (url) => run('open', url),
    snapshot: () => run('snapshot'),
    act: (...words) => run(...words.filter((word) => word !== undefined)),
    screenshot: (file) => run('screenshot', file),
    fillAll: (fields) => run('batch', '--bail', ...fields.map(([selector, value]) => `fill '${selector}' '${value}'`)),
    dismiss: () => run('dialog', 'dismiss'),
    refIn: (line) => /ref=(e\d+)/.exec(line)?.[1].replace(/^/, '@'),
  };
}

/**
 * @param {Stage} stage
 * @param {Chromium} chromium
 * @returns {Promise<Tool>}
 */
async function startPlaywright(stage, { port }) {
  const env = { PLAYWRIGHT_CLI_SESSION: 'bench', NO_UPDATE_NOTIFIER: '1' };
  const runUnchecked = runner(stage, join(PEERS_FOLDER, 'node_modules/.bin/playwright-cli'), env);
  /** It is given credit for an error that it prints, whatever its exit status. @type {Run} */
  const run = async (...words) => {
    const output = await runUnchecked(...words);
    if (output.includes('### Error')) throw new Error(output);
    return output;
  };
  await run('attach', `--cdp=http://127.0.0.1:${port}`, '--session=bench');
  stage.defer(() => run('detach'));
  await run('tab-select', /(\d+):.*\?playwright-cli/.exec(await run('tab-list'))[1]);
  return {
    name: 'playwright-cli',
    run,
    navigate: (url) => run('goto', url),
    snapshot: () => run('snapshot'),
    act: (...words) => run(...words.filter((word) => word !== undefined)),
    screenshot: (file) => run('screenshot', `--filename=${file}`),
    fillAll: (fields) => run('run-code', `async (page) => { for (const field of ${JSON.stringify(fields)}) await page.fill(...field); }`),
    dismiss: () => run('dialog-dismiss'),
    refIn: (line) => /ref=(\w+)/.exec(line)?.[1],
  };
}
