// Packs the launcher, and this system's binary, into the current folder. Arguments: BINARY VERSION MAPPER_PACKAGE.
import { execSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SYSTEMS = ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64', 'win32-arm64', 'win32-x64'];

const [binary, version, mapper] = process.argv.slice(2);
const own = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * @param {object} manifest
 * @param {Record<string, string>} files where each comes from
 */
function pack(manifest, files) {
  const folder = mkdtempSync(join(tmpdir(), 'tabvalet-npm-'));
  for (const [name, source] of Object.entries({ ...files, LICENSE: own('../LICENSE') })) cpSync(source, join(folder, name), { dereference: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, version, license: 'MIT' }, null, 2));
  const archive = execSync('npm pack --loglevel=error', { cwd: folder, encoding: 'utf8' }).trim();
  cpSync(join(folder, archive), archive);
  rmSync(folder, { recursive: true });
  console.log(`dist/${archive}`);
}

// The file is an .exe everywhere, since one `bin` has to serve Windows too.
pack(
  { name: `tabvalet-${process.platform}-${process.arch}`, description: 'The binary of tabvalet', os: [process.platform], cpu: [process.arch] },
  { 'tabvalet.exe': binary },
);
pack(
  {
    name: 'tabvalet',
    description: 'Lets a shell agent work in the Chrome or Firefox that a person already has open',
    bin: { tabvalet: 'bin/tabvalet.exe' },
    scripts: { postinstall: 'node install.mjs' },
    dependencies: Object.fromEntries([mapper.split('@')]),
    optionalDependencies: Object.fromEntries(SYSTEMS.map((system) => [`tabvalet-${system}`, version])),
  },
  { 'bin/tabvalet.exe': own('tabvalet'), 'install.mjs': own('install.mjs'), 'README.md': own('../README.md') },
);
