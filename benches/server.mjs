// Serves the benchmarks' pages on loopback, and hears what they saw.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('..', import.meta.url));

const CONTENT_TYPES = new Map(Object.entries({ '.css': 'text/css', '.html': 'text/html', '.js': 'text/javascript', '.svg': 'image/svg+xml' }));

/**
 * @typedef {object} Server
 * @property {(path: string) => string} url of a file under `fixtures/`, or under `rust/` for Rust's documentation
 * @property {() => string[]} takeReports the texts of `report(text)` since the last call
 * @property {() => void} close
 */

/** @returns {Promise<Server>} */
export async function serve() {
  const rustDocs = join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'share/doc/rust/html');
  /** @type {string[]} */
  const reports = [];
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
    if (pathname === '/report') reports.push(decodeURIComponent(search.slice(1)));
    const file = pathname.startsWith('/rust/') ? join(rustDocs, pathname.slice('/rust/'.length)) : join(REPOSITORY, 'fixtures', pathname);
    const body = await readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 204, { 'Content-Type': CONTENT_TYPES.get(extname(file)) ?? 'application/octet-stream' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { url: (path) => `http://127.0.0.1:${port}/${path}`, takeReports: () => reports.splice(0), close: () => server.close() };
}
