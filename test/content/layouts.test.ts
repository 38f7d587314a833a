import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { copyExampleSite } from '../../scripts/example-site.js';
import { BLOCK_TYPE_NAMES, rulesOf, TUNES } from '../../src/automad/content/block-types.js';
import { walkBlocks } from '../../src/automad/content/blocks.js';
import { fieldFromInput, fieldToMarkdown } from '../../src/automad/content/markdown-field.js';
import { settingsOf } from '../../src/automad/content/settings.js';
import { packagePath } from '../../src/common/package.js';
import { png } from '../media/support.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';
import { OLD } from './arbitraries.js';

const manual = readFileSync(packagePath('knowledge/automad/markers.md'), 'utf8');
const EXAMPLES = [...manual.matchAll(/```markdown\n([^]*?)```/g)].map(([, code]) => code!).join('\n');
const write = (input: string, stored?: unknown): any => fieldFromInput('+main', input, stored, OLD);
const shown = (field: unknown) => fieldToMarkdown(field, OLD);
const withoutIds = (markdown: string) => markdown.replace(/^(:+\w+) b\w{7}/gm, '$1');
const settings = (input: string, stored?: unknown) =>
  walkBlocks(write(input, stored).field).map(({ block }) => settingsOf(block));

describe('settings in markers', () => {
  it('are all in the manual', () => {
    const keysOf = (rules: any = {}): string[] =>
      Object.entries<any>(rules).flatMap(([key, rule]) =>
        rule.keys ? keysOf(rule.keys) : rule.shown || rule.shownWithout ? [] : key,
      );
    const all = [TUNES, ...BLOCK_TYPE_NAMES.map(rulesOf)].flatMap(keysOf);
    const undocumented = new Set(all.filter((key) => !EXAMPLES.includes(`"${key}":`)));
    expect([...undocumented]).toEqual(['focalPoint', 'secondaryOpenInNewTab', 'content']);
  });

  it('survive a copy of the Markdown, in any choice', () => {
    const markers = EXAMPLES.split('\n').flatMap((line) => {
      const [, start, json] = /^(:::layoutSection|::(?!next|column)\w+) (.*)/.exec(line) ?? [];
      if (!json) return [];
      const [first, ...others] = Object.entries(JSON.parse(json));
      const tunes = Object.entries({ width: '1/3', stretched: true, anchor: 'a', spacing: { top: '1em' } });
      const needed = start === '::callout' ? others : [];
      return fc
        .shuffledSubarray([...others, ...tunes.filter(([key]) => `${start} ${key}` !== '::mail anchor')])
        .map((some) => JSON.stringify(Object.fromEntries([first!, ...needed, ...some])))
        .map((keys) =>
          start === ':::layoutSection'
            ? `${start} ${keys}\n::next {"large":true}\nHi\n:::`
            : `${start} ${keys}`,
        );
    });
    const anonymous = (field: unknown) =>
      JSON.parse(JSON.stringify(field).replace(/"id":"b\w{7}"/g, '"id":""'));
    fc.assert(
      fc.property(fc.array(fc.oneof(...markers), { minLength: 1, maxLength: 4 }), (lines) => {
        const { field } = write(lines.join('\n'));
        expect(anonymous(write(shown(field)).field)).toEqual(anonymous(field));
      }),
    );
  });

  it('are merged, cleared and checked', () => {
    const { field } = write(':::layoutSection {"card":true,"color":"red","width":"1/2"}\n:::');
    const id = field.blocks[0].id;
    const again = (keys: string) => settings(`:::layoutSection ${id} ${keys}\n:::`, field);
    expect(again('{"card":false,"width":"","anchor":"a"}')).toEqual([{ color: 'red', anchor: 'a' }]);
    expect(again('{"style":""}')).toEqual([{ width: '1/2' }]);
    expect(() => again('{"color":"red\\" onclick=\\"x"}')).toThrow('data.style.color must be');
    expect(() => again('{"width":"50%"}')).toThrow('one of 1/4');
    expect(write('::next {"streched":true}\nHi').notes[0]).toContain('Did you mean stretched');
    expect(write(':::layoutSection {"style":{"colour":"red"}}\n:::').notes[0]).toContain(
      'Did you mean color',
    );
  });

  it('tell equal blocks apart, and stay when a writer leaves them out', () => {
    const { field } = write('::next {"width":"1/2"}\nSame\n\nSame\n\n::next {"large":true}\nOther');
    expect(settings('Same\n\nOther', field)).toEqual([{}, { large: true }]);
  });
});

describe('short forms', () => {
  const widths = (input: string) => settings(input).flatMap(({ width }: any) => width ?? []);

  it.each([
    ['### A\na\n#### Sub\n### B\n### C', '1/3 1/3 1/3'],
    ['### A\na\n### B\n::column\nb', '1/2 1/2'],
    [':::column {"width":"3/4"}\na\n:::\n:::column {"width":"1/4"}\nb\n:::', '3/4 1/4'],
    ['![A](a.png)\n\na\n\n![B](b.png)\n\nb', '1/2 1/2'],
    ['a\n\nb\n\nc\n\nd\n\ne', '1/3 1/3 1/3 1/3 1/3'],
  ])('make columns of %j', (inside, expected) => {
    expect(widths(`:::columns\n${inside}\n:::`).join(' ')).toBe(expected);
  });

  it('give a hero readable text', () => {
    expect(settings(':::hero {"backgroundColor":"#fe9"}\n:::')[0]).toMatchObject({
      color: '#111111',
      stretched: true,
    });
    expect(settings(':::hero {"image":"a.png"}\n:::')[0]).toMatchObject({
      color: '#ffffff',
      backgroundImage: 'a.png',
    });
  });

  it.each([
    ['::column', 'belongs between'],
    ['::hero {"image":"a.png"}', 'three colons'],
    [':::columns {"widths":"1/2 1/2"}\na\n:::', '1 columns and 2 widths'],
    ['a\n::next {"large":true}', 'No block follows'],
    [':::hero\na', 'not closed'],
    ['::mail {"to":"a@example.com","anchor":"write"}', 'sends nothing'],
  ])('refuse %j', (input, message) => expect(() => write(input)).toThrow(message));
});

function exampleWithFiles() {
  const root = copyExampleSite(scratchFolder());
  const photo = readFileSync(packagePath('examples/automad-site/pages/shelf.jpg'));
  writeFiles(root, { 'shared/terrace.jpg': photo, 'shared/bar.jpg': photo, 'shared/tour.mp4': png() });
  return root;
}

describe.each([folderTarget, ...realTargets])('the examples of the manual on $name', (target) => {
  const t = useSite(target, {}, exampleWithFiles);
  const create = (title: string, text: string) =>
    t.agent.call('pages.create', { target_url: '/', title, template: 'page', fields: { '+main': text } });
  const get = async (url: string) => (await t.agent.call('pages.get', { url })).fields['+main'];
  const examples = EXAMPLES.replace(/\w+\.(jpg|mp4)/g, '/shared/$&');

  it('make a page whose Markdown makes the same page again', async () => {
    expect((await create('One', examples)).notes).toBeUndefined();
    expect((await create('Two', await get('/one'))).notes).toBeUndefined();
    expect(withoutIds(await get('/two'))).toBe(withoutIds(await get('/one')));
    if (!target.install) return;
    const { status, html } = await t.site.visit('/two');
    expect(status).toBe(200);
    for (const printed of [
      '<am-stretched>',
      "url('/shared/terrace.jpg')",
      '<am-2-3>',
      '<am-1-2><p id="intro" class="am-block am-paragraph-large lead" style="padding-top: 1em; padding-right: 1em;',
      'name="faq"',
      'id="book"',
      'am-justify-center am-align-stretch am-card',
      '--am-flex-min-block-width: 12em',
      'background-blend-mode: multiply',
      '--am-button-hover-border-color: #000',
      'class="card-title"',
    ])
      expect(html.includes(printed), printed).toBe(true);
  });

  it('keep the settings of a deleted block from passing to the next', async () => {
    await create('One', '::next {"large":true}\nOld **text**\n\nNew');
    await t.agent.call('pages.edit', { url: '/one', find: 'Old **text**', replace: '' });
    expect(await get('/one')).toBe('New');
  });
});
