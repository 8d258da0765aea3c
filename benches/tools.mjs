// tabvalet and its peers behind one interface, each in a tab of its own in the stage's Chromium.

import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { REPOSITORY } from './stage.mjs';

const PEER_PACKAGES = ['agent-browser@0.41.2', '@playwright/cli@0.1.22'];
const PEERS_FOLDER = join(REPOSITORY, 'target/bench-peers');

/**
 * @typedef {import('./stage.mjs').Stage} Stage
 * @typedef {object} Tool
 * @property {string} name
 * @property {(...words: string[]) => Promise<string>} run one whole command; gives its output
 * @property {(url: string) => Promise<unknown>} navigate
 * @property {() => Promise<string>} snapshot of the whole page
 * @property {() => Promise<unknown>} stop
 */

/**
 * @param {Stage} stage
 * @param {string} program
 * @param {NodeJS.ProcessEnv} env
 * @returns {Tool['run']}
 */
function runner(stage, program, env) {
  const options = { cwd: stage.home, env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
  return async (...words) => (await promisify(execFile)(program, words, options)).stdout;
}

/**
 * @param {Stage} stage
 * @returns {Promise<Tool>}
 */
export async function startTabvalet(stage) {
  const binary = process.env.TABVALET ?? join(REPOSITORY, 'target/release/tabvalet');
  const env = { TABVALET_HOME: join(stage.home, 'tabvalet') };
  const started = JSON.parse(await runner(stage, binary, env)('session', 'start', '--profile', stage.profile, '--json'));
  const run = runner(stage, binary, { ...env, TABVALET_SESSION: started.session_id });
  return {
    name: 'tabvalet',
    run,
    navigate: (url) => run('navigate', url),
    snapshot: () => run('snapshot', '--max-tokens', '0'),
    stop: () => run('session', 'stop', '--all').finally(() => run('daemon', 'stop')),
  };
}

export function installPeers() {
  execFileSync('npm', ['install', '--no-save', '--no-audit', '--loglevel=error', '--prefix', PEERS_FOLDER, ...PEER_PACKAGES]);
}

/**
 * @param {Stage} stage
 * @returns {Promise<Tool>}
 */
export async function startAgentBrowser(stage) {
  const env = { HOME: stage.home, AGENT_BROWSER_DEFAULT_TIMEOUT: '120000' };
  const folder = join(PEERS_FOLDER, 'node_modules/agent-browser/bin');
  await runner(stage, join(folder, 'agent-browser.js'), env)('connect', stage.port);
  // From here on its native binary, which spares it the start of Node.
  const run = runner(stage, join(folder, `agent-browser-${process.platform}-${process.arch}`), env);
  await run('tab', 'new');
  return { name: 'agent-browser', run, navigate: (url) => run('open', url), snapshot: () => run('snapshot'), stop: () => run('close') };
}

/**
 * @param {Stage} stage
 * @returns {Promise<Tool>}
 */
export async function startPlaywright(stage) {
  const env = { HOME: stage.home, PLAYWRIGHT_CLI_SESSION: 'bench', NO_UPDATE_NOTIFIER: '1' };
  const run = runner(stage, join(PEERS_FOLDER, 'node_modules/.bin/playwright-cli'), env);
  await run('attach', `--cdp=http://127.0.0.1:${stage.port}`, '--session=bench');
  await run('tab-new');
  return { name: 'playwright-cli', run, navigate: (url) => run('goto', url), snapshot: () => run('snapshot'), stop: () => run('detach') };
}
