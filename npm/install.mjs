// Puts this system's binary in the place of the package's command, so that no call has to start Node.
import { chmodSync, copyFileSync, existsSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * @param {string} path of a file in a dependency, which need not export it
 * @returns {string}
 */
function locate(path) {
  const folders = createRequire(import.meta.url).resolve.paths(path) ?? [];
  const found = folders.map((folder) => join(folder, path)).find(existsSync);
  if (found) return found;
  console.error(`tabvalet: ${path} is missing. Install again with optional dependencies; if this system has no such package, build from source.`);
  process.exit(1);
}

const folder = fileURLToPath(new URL('bin', import.meta.url));
const fresh = join(folder, `tabvalet.${process.pid}`);
copyFileSync(locate('chromium-bidi/out/Default/gen/src/mapperTab.js'), join(folder, 'mapperTab.js'));
copyFileSync(locate(`tabvalet-${process.platform}-${process.arch}/tabvalet.exe`), fresh);
chmodSync(fresh, 0o755);
renameSync(fresh, join(folder, 'tabvalet.exe'));
