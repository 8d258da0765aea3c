// Serves the benchmarks' pages on loopback, and hears what they saw.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

export const REPOSITORY = fileURLToPath(new URL('..', import.meta.url));

const CONTENT_TYPES = new Map(Object.entries({ '.css': 'text/css', '.html': 'text/html', '.js': 'text/javascript', '.svg': 'image/svg+xml' }));

/**
 * @typedef {object} Server
 * @property {(path: string) => string} url of a file under `fixtures/`, or under `rust/` for Rust's documentation; `widgets/NAME` is a library's page
 * @property {() => string[]} takeReports the texts of `report(text)` since the last call
 * @property {(pressDone: () => Promise<unknown>) => Promise<Record<string, unknown>>} askForModel what a library's page then reports
 * @property {() => void} close
 */

/** @type {Map<string, string>} */
const libraryPages = new Map();

/**
 * @param {string} name of a script in `fixtures/widgets/pages`
 * @returns {Promise<string>} its page, with the bundle in it
 */
async function libraryPage(name) {
  if (!libraryPages.has(name)) {
    const entryPoints = [join(REPOSITORY, `fixtures/widgets/pages/${name}.js`)];
    const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, write: false, outdir: 'unused' });
    const [style, script] = ['.css', '.js'].map((type) => outputFiles.find(({ path }) => path.endsWith(type))?.text ?? '');
    const head = `<!doctype html><meta charset="utf-8"><title>${name}</title><script src="/cases/report.js"></script>`;
    libraryPages.set(name, `${head}<style>${style}</style><div id="app"></div><script>${script}</script>`);
  }
  return String(libraryPages.get(name));
}

/** @returns {Promise<Server>} */
export async function serve() {
  const rustDocs = join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'share/doc/rust/html');
  /** @type {string[]} */
  const reports = [];
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
    if (pathname === '/report') reports.push(decodeURIComponent(search.slice(1)));
    const library = /^\/widgets\/([\w-]+)$/.exec(pathname)?.[1];
    if (library) return void response.writeHead(200, { 'Content-Type': 'text/html' }).end(await libraryPage(library));
    const file = pathname.startsWith('/rust/') ? join(rustDocs, pathname.slice('/rust/'.length)) : join(REPOSITORY, 'fixtures', pathname);
    const body = await readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 204, { 'Content-Type': CONTENT_TYPES.get(extname(file)) ?? 'application/octet-stream' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  /** @type {Server['askForModel']} */
  const askForModel = async (pressDone) => {
    reports.length = 0;
    // A list that was left open may cover the button, and then there is no model.
    await pressDone().catch(() => {});
    for (let tries = 0; reports.length === 0 && tries < 20; tries++) await sleep(100);
    return JSON.parse(reports.pop() ?? '{}');
  };
  return { url: (path) => `http://127.0.0.1:${port}/${path}`, takeReports: () => reports.splice(0), askForModel, close: () => server.close() };
}
