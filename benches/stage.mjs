// What every benchmark runs on: a scratch home, a screen, and headful browsers that were started before any tool.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

import { REPOSITORY, serve } from './server.mjs';

const CHROMIUM_FLAGS = [
  '--remote-debugging-port=0',
  '--window-size=1280,900',
  '--no-first-run',
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--password-store=basic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--test-type',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];
/** A browser goes on starting up well after its port has opened. */
const SETTLING_MS = 8000;

export class Stage {
  home = mkdtempSync(join(tmpdir(), 'tabvalet-bench-'));
  /** @type {NodeJS.ProcessEnv} */
  #env = { ...process.env, HOME: this.home, DBUS_SESSION_BUS_ADDRESS: 'disabled:' };
  /** @type {(() => unknown)[]} */
  #cleanups = [];

  /** @param {import('./server.mjs').Server} server */
  constructor(server) {
    this.server = server;
    this.defer(server.close);
  }

  /**
   * Runs the work on a fresh stage, and clears it away afterwards.
   * @param {(stage: Stage) => Promise<void>} work
   */
  static async with(work) {
    const stage = new Stage(await serve());
    try {
      const xvfb = stage.keepRunning('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x1000x24', '-nolisten', 'tcp', '-noreset'], 'pipe');
      stage.#env.DISPLAY = `:${String((await once(xvfb.stdout, 'data'))[0]).trim()}`;
      stage.keepRunning('openbox', []);
      await work(stage);
    } finally {
      for (const cleanup of stage.#cleanups.reverse()) await Promise.resolve().then(cleanup).catch(console.error);
      rmSync(stage.home, { recursive: true, force: true, maxRetries: 10 });
    }
  }

  /** @param {() => unknown} cleanup */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /**
   * @param {string[]} tabs the addresses of the person's tabs
   * @returns {Promise<{ profile: string, port: string, openWindow: (url: string) => Promise<unknown> }>}
   */
  async chromium(tabs = ['about:blank']) {
    const profile = mkdtempSync(join(this.home, 'chromium-'));
    const flags = [...CHROMIUM_FLAGS, `--user-data-dir=${profile}`];
    this.keepRunning('chromium', [...flags, ...tabs]);
    const [port] = (await settled(join(profile, 'DevToolsActivePort'))).split('\n');
    const openWindow = (/** @type {string} */ url) => once(this.keepRunning('chromium', [...flags, '--new-window', url]), 'exit');
    return { profile, port, openWindow };
  }

  /** @returns {Promise<{ profile: string }>} */
  async firefox() {
    const profile = join(this.home, 'firefox');
    mkdirSync(profile);
    copyFileSync(join(REPOSITORY, 'tests/e2e/support/firefox-user.prefs'), join(profile, 'user.js'));
    this.keepRunning('firefox-esr', ['--no-remote', '--profile', profile, '--marionette', '--remote-debugging-port', '0', 'about:blank']);
    await settled(join(profile, 'WebDriverBiDiServer.json'));
    return { profile };
  }

  /** @param {string} title the start of a window's */
  async minimise(title) {
    await promisify(execFile)('xdotool', ['search', '--sync', '--onlyvisible', '--name', `^${title}`, 'windowminimize', '--sync'], { env: this.#env });
  }

  /**
   * @param {string} program
   * @param {string[]} words
   * @param {'pipe' | 'ignore'} output
   */
  keepRunning(program, words, output = 'ignore') {
    const child = spawn(program, words, { env: this.#env, stdio: ['ignore', output, 'ignore'] });
    this.defer(() => child.kill() && once(child, 'exit'));
    return child;
  }
}

/**
 * @param {string} portFile
 * @returns {Promise<string>} its text, once the browser that writes it has come to rest
 */
async function settled(portFile) {
  for (let tries = 0; !existsSync(portFile); tries++) {
    if (tries === 1200) throw new Error(`the browser did not write ${portFile}`);
    await sleep(100);
  }
  await sleep(SETTLING_MS);
  return readFileSync(portFile, 'utf8');
}
