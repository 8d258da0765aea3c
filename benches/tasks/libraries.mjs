// Tasks on real libraries. The library's own model says whether one ended right.

import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

export const CODE = 'def total(items):\n    if items:\n        return sum(items)\n\n    return 0';

/** @type {(import('./run.mjs').Scripts & { page: string, model: object })[]} */
const TASKS = [
  {
    title: 'A React form',
    page: 'react-form',
    model: { name: 'Ada', phone: '555-1234', note: 'By Friday', size: 'l', gift: true },
    tabvalet: [[['fill-form', /"name"/, 'Ada', /"phone"/, '5551234', /"note"/, 'By Friday', /combobox/, 'Large', /checkbox/, 'true']]],
    // Its fields have no labels, so they are reached in their order.
    peers: [[['fill', /textbox.*Bob/, 'Ada'], ['press', 'Tab'], ['keys', '5551234'], ['press', 'Tab'], ['keys', 'By Friday'], ['select', /combobox/, 'Large'], ['check', /checkbox/]]],
  },
  {
    title: 'Two MUI lists',
    page: 'mui',
    model: { country: 'Guinea', store: 'Store 150' },
    tabvalet: [[['fill-form', /combobox "Country/, 'Guinea', /combobox "Store/, 'Store 150']]],
    // The options move while the list opens.
    peers: [
      [['fill', /combobox "Store/, 'Store 150'], ['press', 'ArrowDown'], ['press', 'Enter'], ['click', /combobox "Country/], ['pause', '300'], ['look']],
      [['click', /option "Guinea"/]],
    ],
  },
  {
    title: 'A long list and a number in Ant Design',
    page: 'antd',
    model: { depot: 150, seats: 7 },
    tabvalet: [[['select', /combobox "Depot/, '--value', 'Depot 150'], ['fill', /"Seats"/, '--value', '7']]],
    // The list is searched by value. The peers are spared the calls that it takes to find that out.
    peers: [[['fill', /combobox "Depot/, '150'], ['pause', '200'], ['press', 'Enter'], ['fill', /"Seats"/, '7']]],
  },
  {
    title: 'Tags and a search in react-select',
    page: 'react-select',
    model: { visited: ['Ireland', 'Spain'], city: 'Paris' },
    tabvalet: [[['select', /combobox "Visited/, '--value', 'Ireland', '--value', 'Spain'], ['select', /combobox "City/, '--value', 'Paris']]],
    peers: [
      [['fill', /combobox "Visited/, 'Ireland'], ['press', 'Enter'], ['keys', 'Spain'], ['press', 'Enter'], ['fill', /combobox "City/, 'Paris'], ['awaitAnswer', 'Paris, Texas'], ['look']],
      [['click', /option "Paris"/]],
    ],
  },
  {
    title: 'A Select2 list',
    page: 'select2',
    model: { country: 'Guinea' },
    tabvalet: [[['select', /combobox/, '--value', 'Guinea']]],
    peers: [[['click', /combobox ("Austria"|.*pointer)/], ['look']], [['click', /(option|treeitem) "Guinea"/]]],
  },
  {
    title: 'A Radix list and slider',
    page: 'radix',
    model: { country: 'Guinea', volume: 0 },
    tabvalet: [[['fill-form', /slider "Volume"/, '0', /combobox "Country/, 'Guinea']]],
    peers: [[['click', /slider "Volume"/], ['press', 'Home'], ['click', /combobox "Country/], ['look']], [['click', /option "Guinea"/]]],
  },
  {
    title: 'Code in CodeMirror',
    page: 'codemirror',
    model: { text: CODE },
    tabvalet: [[['fill', /textbox/, '--value', CODE]]],
    'agent-browser': [[['focus', /textbox/], ['press', 'Control+a'], ['insert', CODE]]],
    peers: [[['click', /textbox/], ['press', 'Control+a'], ['insert', CODE]]],
  },
  {
    title: 'Two paragraphs in Quill',
    page: 'quill',
    model: { text: 'Dear Ada,\nit ships on Friday.' },
    tabvalet: [[['fill', /textbox/, '--value', 'Dear Ada,\nit ships on Friday.']]],
    peers: [[['click', /(textbox|generic) "Text"|editable/], ['press', 'Control+a'], ['keys', 'Dear Ada,'], ['press', 'Enter'], ['keys', 'it ships on Friday.']]],
  },
  {
    title: 'A cell of AG Grid',
    page: 'ag-grid',
    model: { edits: ['Part 2 note=Call back'] },
    tabvalet: [[['fill', /"Note 2"/, '--value', 'Call back']]],
    peers: [[['dblclick', /"Note 2"/], ['press', 'Control+a'], ['keys', 'Call back'], ['press', 'Enter']]],
  },
  {
    title: 'A date in flatpickr',
    page: 'flatpickr',
    model: { due: '2027-03-04' },
    tabvalet: [[['fill', /"Due"/, '--value', '2027-03-04']]],
    peers: [[['fill', /textbox "Due"/, '2027-03-04'], ['press', 'Enter']]],
  },
];

/**
 * @param {import('../stage.mjs').Stage} stage
 * @returns {import('./run.mjs').Task[]}
 */
export function libraryTasks({ server }) {
  return TASKS.map(({ page, model, ...scripts }) => ({
    ...scripts,
    prepare: async () => server.url(`widgets/${page}`),
    async isRight(tool) {
      // A list that is still closing would take the click.
      await sleep(500);
      const found = await server.askForModel(() => tool.act('click', '#done'));
      const isRight = Object.entries(model).every(([name, value]) => isDeepStrictEqual(found[name], value));
      if (!isRight) console.error(`${scripts.title}, ${tool.name}: it holds ${JSON.stringify(found)}`);
      return isRight;
    },
  }));
}
