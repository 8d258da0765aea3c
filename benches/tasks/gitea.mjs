// Tasks in a real Gitea. Its API says whether one ended right.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { REPOSITORY } from '../server.mjs';
import { CODE } from './libraries.mjs';

/** @typedef {(path: string, body?: object) => Promise<any>} Api posts the body, or else gets */

const PROGRAMS = join(REPOSITORY, 'target/gitea/bin');
const PASSWORD = 'plum-tree-88';

/**
 * Starts it with one user, on loopback and with all that would use the network off.
 * @param {import('../stage.mjs').Stage} stage
 * @returns {Promise<{ site: string, api: Api }>}
 */
async function startGitea(stage) {
  const placeholder = createServer().listen(0, '127.0.0.1');
  await once(placeholder, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (placeholder.address());
  await once(placeholder.close(), 'close');
  const [site, settings] = [`http://127.0.0.1:${port}`, join(stage.home, 'gitea.ini')];
  writeFileSync(
    settings,
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${site}/\nDISABLE_SSH = true\nOFFLINE_MODE = true
[database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n`,
  );
  const gitea = [`HOME=${stage.home}`, `PATH=${PROGRAMS}:${process.env.PATH}`, 'gitea', '--config', settings, '--work-path', join(stage.home, 'gitea')];
  const user = `--username ada --password ${PASSWORD} --email ada@example.test --must-change-password=false`;
  for (const words of ['migrate', `admin user create ${user}`]) execFileSync('env', [...gitea, ...words.split(' ')]);
  stage.keepRunning('env', [...gitea, 'web']);
  for (let tries = 0; tries < 300 && !(await fetch(site).catch(() => false)); tries++) await sleep(100);
  const headers = { Authorization: `Basic ${btoa(`ada:${PASSWORD}`)}`, 'Content-Type': 'application/json' };
  /** @type {Api} */
  const api = async (path, body) => (await fetch(`${site}/api/v1/${path}`, { headers, method: body ? 'POST' : 'GET', body: JSON.stringify(body) })).json();
  return { site, api };
}

/** Each starts at `page`, in a repository of the tool's own that `setUp` fills. */
const TASKS = [
  {
    title: 'Gitea: file an issue with labels and a milestone',
    page: 'issues',
    async setUp(/** @type {Api} */ repository) {
      for (const name of ['bug', 'docs', 'urgent']) await repository('labels', { name, color: '#aa3355' });
      for (const title of ['Spring', 'Summer']) await repository('milestones', { title });
    },
    async state(/** @type {Api} */ repository) {
      const { title, body, labels, milestone } = await repository('issues/1');
      return [title, body, labels?.map((/** @type {any} */ { name }) => name), milestone?.title];
    },
    right: ['The total is wrong', 'It leaves out the tax.', ['bug', 'urgent'], 'Summer'],
    tabvalet: [
      [['click', /link "New Issue"/, '--observe']],
      [
        ['fill-form', /textbox "Title/, 'The total is wrong', /textbox "Leave a comment/, 'It leaves out the tax.', /combobox.*"Milestone"/, 'Summer'],
        ['select', /combobox.*"Labels"/, '--value', 'bug', '--value', 'urgent'],
        ['click', /button "Create Issue"/],
      ],
    ],
    peers: [
      [['click', /link "New Issue"/], ['arrive', '/issues/new'], ['look']],
      [['fill', /textbox "Title/, 'The total is wrong'], ['fill', /textbox "Leave a comment/, 'It leaves out the tax.'], ['click', /(combobox|strong).*: Labels/], ['look']],
      [['click', /link "bug"/], ['click', /link "urgent"/], ['click', /textbox "Title/], ['click', /(combobox|strong).*: Milestone/], ['look']],
      [['click', /link " ?Summer"/], ['click', /button "Create Issue"/], ['arrive', '/issues/1']],
    ],
  },
  {
    title: 'Gitea: find an issue, comment and close it',
    page: 'issues',
    async setUp(/** @type {Api} */ repository) {
      for (const subject of ['tax', 'date', 'currency', 'discount', 'address', 'total']) await repository('issues', { title: `The ${subject} is wrong` });
    },
    state: async (/** @type {Api} */ repository) => [(await repository('issues/3')).state, (await repository('issues/3/comments'))[0]?.body],
    right: ['closed', 'Mended in 1.2.'],
    tabvalet: [
      [['click', /link "The currency is wrong"/, '--observe']],
      // The button changes its name, which ends its ref.
      [['fill', /textbox "Leave a comment/, '--value', 'Mended in 1.2.', '--observe']],
      [['click', /button "Close with Comment"/]],
    ],
    peers: [
      [['click', /link "The currency is wrong"/], ['arrive', '/issues/3'], ['look']],
      [['fill', /textbox "Leave a comment/, 'Mended in 1.2.'], ['click', /button "Close Issue"/], ['await', 'closed this issue']],
    ],
  },
  {
    title: 'Gitea: edit a file and commit it',
    page: 'src/branch/main/total.py',
    setUp: (/** @type {Api} */ repository) => repository('contents/total.py', { content: btoa('def total():\n    pass\n') }),
    state: async (/** @type {Api} */ repository) => [atob((await repository('contents/total.py')).content), (await repository('commits'))[0].commit.message],
    right: [CODE, 'Add up the prices\n'],
    tabvalet: [
      [['click', /link "Edit File"/, '--observe']],
      [['fill-form', /textbox "Editor content/, CODE, /textbox "Update total.py"/, 'Add up the prices'], ['click', /button "Commit Changes"/]],
    ],
    // The editor indents what is typed or inserted. The peers are spared the calls that it takes to find that out.
    'agent-browser': [
      [['click', /link "Edit File"/], ['arrive', '/_edit/main/total.py'], ['await', 'pass'], ['look']],
      [['focus', /textbox "Editor content/], ['press', 'Control+a'], ['paste', CODE], ['fill', /textbox "Update total.py"/, 'Add up the prices'], ['click', /button "Commit Changes"/], ['arrive', '/src/branch/main/total.py']],
    ],
    // It gives a disabled button no ref.
    'playwright-cli': [
      [['click', /link "Edit File"/], ['look']],
      [['click', /: pass/], ['press', 'Control+a'], ['paste', CODE], ['fill', /textbox "Update total.py"/, 'Add up the prices'], ['click', "getByRole('button', { name: 'Commit Changes' })"]],
    ],
  },
];

/**
 * @param {import('../stage.mjs').Stage} stage
 * @param {import('../tools.mjs').Tool} tabvalet signs in for all, since they share a profile
 * @returns {Promise<import('./run.mjs').Task[]>}
 */
export async function giteaTasks(stage, tabvalet) {
  const { site, api } = await startGitea(stage);
  await tabvalet.navigate(`${site}/user/login`);
  await tabvalet.run('fill-form', '#user_name', 'ada', '#password', PASSWORD);
  await tabvalet.run('click', 'role=button[name="Sign In"]', '--timeout', '30s');
  return TASKS.map(({ page, setUp, state, right, ...scripts }, index) => {
    /** Names of one length, so that they cost each tool the same. @param {import('../tools.mjs').Tool} tool */
    const nameFor = (tool) => `ledger-${index}${tool.name[0]}`;
    /** @type {(tool: import('../tools.mjs').Tool) => Api} */
    const repositoryOf = (tool) => (path, body) => api(`repos/ada/${nameFor(tool)}/${path}`, body);
    return {
      ...scripts,
      async prepare(tool) {
        await api('user/repos', { name: nameFor(tool), auto_init: true, default_branch: 'main' });
        await setUp(repositoryOf(tool));
        return `${site}/ada/${nameFor(tool)}/${page}`;
      },
      async isRight(tool) {
        // A form that was sent by the last command may not have been stored yet.
        await sleep(1500);
        const found = await state(repositoryOf(tool));
        if (!isDeepStrictEqual(found, right)) console.error(`${scripts.title}, ${tool.name}: it stored ${JSON.stringify(found)}`);
        return isDeepStrictEqual(found, right);
      },
    };
  });
}
