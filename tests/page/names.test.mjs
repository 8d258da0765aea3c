import assert from 'node:assert/strict';
import test from 'node:test';
import fc from 'fast-check';
import { describe, nameOf, oneLine, shorten } from '../../src/page/library/dom/names.js';
import { roleOf } from '../../src/page/library/dom/roles.js';
import { render } from './dom.mjs';

const NAMES = [
  ['aria-labelledby comes first, in its own order', '<i id=a>A</i><i id=b>B</i><button id=it aria-labelledby="b a" aria-label=L>C</button>', 'B A'],
  ['aria-label comes before a label', '<label>Outer <input id=it aria-label=Own></label>', 'Own'],
  ['a blank aria-label does not count', '<button id=it aria-label=" ">Save</button>', 'Save'],
  ['all labels count', '<label for=it>First</label><label>name <input id=it value=Ada></label>', 'First name'],
  ['a title comes before a placeholder', '<input id=it title=Tip placeholder=Example>', 'Tip'],
  ['a submit button has a default', '<input id=it type=submit>', 'Submit'],
  ['a legend names its fieldset', '<fieldset id=it><legend>Size</legend>Other text</fieldset>', 'Size'],
  ['a shape is named by its title', '<svg><circle id=it><title>Depot</title></circle></svg>', 'Depot'],
  ['a box is not named by its content', '<div id=it>Text</div>', ''],
  ['blocks are kept apart, and inline parts are not', '<a id=it href=/><div>One</div><div>T<b>wo</b></div></a>', 'One Two'],
  ['an image stands in by its alternative text', '<a id=it href=/><img alt=Home> page</a>', 'Home page'],
  ['an icon that repeats the text is said once', '<button id=it><img alt=Delete> Delete</button>', 'Delete'],
  ['hidden content is left out', '<button id=it>A<i hidden>B</i><i aria-hidden=true>C</i><i style="visibility:hidden">D</i></button>', 'A'],
  ['a hidden label counts whole', '<p id=a hidden>Card <i hidden>number</i></p><input id=it aria-labelledby=a>', 'Card number'],
  ['a hidden control keeps its name', '<button id=it style="visibility:hidden"><i>Archive</i></button>', 'Archive'],
  ['aria-labelledby is followed only once', '<i id=a aria-labelledby=it>A</i><button id=it aria-labelledby=a>B</button>', 'A'],
  ['a submenu does not swamp its item', '<div id=it role=menuitem>File<div role=menu>Open</div></div>', 'File'],
];

const EMBEDDED = [
  ['a text field', '<input value=3 aria-label=Count>', '3'],
  ['a select', '<select><option>1<option selected>3</select>', '3'],
  ['a slider', '<span role=slider aria-valuenow=2.9 aria-valuetext=3></span>', '3'],
  ['a combobox that shows its value', '<span role=combobox aria-label=Count>3</span>', '3'],
  ['a combobox that holds its options', '<span role=combobox><i role=option>1</i><i role=option aria-selected=true>3</i></span>', '3'],
  ['a list box', '<ul role=listbox aria-label=Count><li role=option aria-selected=false>1<li role=option aria-selected=true>3</ul>', '3'],
  ['a list box without a choice', '<ul role=listbox><li role=option>1<li role=option>3</ul>', ''],
  ['a password', '<input type=password value=hunter2>', ''],
];

const ROLES = [
  ['<a id=it>Text</a>', 'generic'],
  ['<div id=it role="unknown switch"></div>', 'switch'],
  ['<button id=it role=presentation></button>', 'button'],
  ['<img id=it alt="">', 'none'],
  ['<select id=it multiple></select>', 'listbox'],
  ['<table role=grid><tr><td id=it></table>', 'gridcell'],
  ['<article><header id=it></header></article>', 'generic'],
  ['<p id=it contenteditable role=document></p>', 'textbox'],
];

for (const [rule, html, name] of NAMES) test(rule, async () => assert.equal(nameOf(await render(html)), name));

for (const [control, html, value] of EMBEDDED) {
  test(`a label that holds ${control}`, async () => {
    assert.equal(nameOf(await render(`<label><input id=it type=checkbox> Ring ${html} times</label>`)), oneLine(`Ring ${value} times`));
  });
}

for (const [html, role] of ROLES) test(`${html} is ${role}`, async () => assert.equal(roleOf(await render(html)), role));

test('an element without a role is described by its tag and text', async () => {
  assert.equal(describe(await render('<div id=it>Cookie "notice"</div>')), 'div#it "Cookie \\"notice\\""');
});

test('any web of references gives a name on one line', async () => {
  const references = fc.array(fc.array(fc.nat(4), { maxLength: 3 }), { minLength: 5, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(references, async (lists) => {
      const open = lists.map((list, index) => `<span id=n${index} role=button aria-labelledby="${list.map((to) => `n${to}`).join(' ')}">w${index}\n`);
      await render(open.join(''));
      for (const element of document.querySelectorAll('span')) assert.match(nameOf(element), /^w\d( w\d)*$/);
    }),
    { numRuns: 40 },
  );
});

test('one line keeps every word', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', ' ', '\n', '\t', '\xa0') });
  fc.assert(fc.property(text, (some) => oneLine(some) === some.split(/\s+/).filter(Boolean).join(' ')));
});

test('a shortened text fits, and no character is cut in half', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '😀') }), fc.integer({ min: 1, max: 12 }), (text, most) => {
      const short = shorten(text, most);
      return short.length <= most && short.isWellFormed() && text.startsWith(short.replace(/…$/, ''));
    }),
  );
});
