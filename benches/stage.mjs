// What every benchmark runs on: a scratch home, a headful Chromium, and a loopback server for the pages.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('..', import.meta.url));

const CONTENT_TYPES = new Map(Object.entries({ '.css': 'text/css', '.html': 'text/html', '.js': 'text/javascript', '.svg': 'image/svg+xml' }));
const CHROMIUM_FLAGS = [
  '--remote-debugging-port=0',
  '--window-size=1280,900',
  '--no-first-run',
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/**
 * @typedef {object} Stage
 * @property {string} home a scratch folder
 * @property {string} profile Chromium's user-data directory
 * @property {string} port Chromium's debugging port
 * @property {(path: string) => string} url of a file under `fixtures/`, or under `rust/` for Rust's documentation
 */

/**
 * Runs the work on a fresh stage, and clears it away afterwards.
 * @param {(stage: Stage) => Promise<void>} work
 */
export async function onStage(work) {
  const home = mkdtempSync(join(tmpdir(), 'tabvalet-bench-'));
  const server = await serve();
  /** @type {import('node:child_process').ChildProcess[]} */
  const programs = [];
  try {
    const xvfb = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x1000x24', '-nolisten', 'tcp']);
    programs.push(xvfb);
    const env = { ...process.env, HOME: home, DISPLAY: `:${String((await once(xvfb.stdout, 'data'))[0]).trim()}` };
    const profile = join(home, 'profile');
    programs.push(spawn('openbox', [], { env, stdio: 'ignore' }));
    programs.push(spawn('chromium', [...CHROMIUM_FLAGS, `--user-data-dir=${profile}`, 'about:blank'], { env, stdio: 'ignore' }));
    const { port: serverPort } = /** @type {import('node:net').AddressInfo} */ (server.address());
    await work({ home, profile, port: await debuggingPort(profile), url: (path) => `http://127.0.0.1:${serverPort}/${path}` });
  } finally {
    for (const program of programs.reverse()) if (program.kill()) await once(program, 'exit');
    server.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
}

/**
 * @param {string} profile
 * @returns {Promise<string>}
 */
async function debuggingPort(profile) {
  const file = join(profile, 'DevToolsActivePort');
  for (let tries = 0; tries < 600; tries++) {
    const [port, path] = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    if (path) return port;
    await sleep(100);
  }
  throw new Error('Chromium did not open its debugging port');
}

async function serve() {
  const rustDocs = join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'share/doc/rust/html');
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? '', 'http://127.0.0.1').pathname;
    const file = path.startsWith('/rust/') ? join(rustDocs, path.slice('/rust/'.length)) : join(REPOSITORY, 'fixtures', path);
    const body = await readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 404, { 'Content-Type': CONTENT_TYPES.get(extname(file)) ?? 'application/octet-stream' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
