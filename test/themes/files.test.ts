import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { locatedPhoto, SECRET } from '../media/photos.js';
import { inFolder, TINY_THEME, treeOf, useThemesFolder } from './support.js';

const theme = 'acme/tiny';

describe('theme files in docs mode', () => {
  const t = useThemesFolder();
  const put = (files: Record<string, string | Buffer>) => t.put(inFolder(theme, files));
  const text = (path: string) => t.text(`${theme}/${path}`);
  const names = async (args: object = {}) =>
    (await t.agent.call('theme.files', { theme, ...args })).map((row: any) => row.relPath);

  it('lists the themes that Automad finds, with what is wrong with them', async () => {
    t.put({
      ...inFolder('bad', { ...TINY_THEME, 'theme.json': '{"author": {}}', 'dist/a.css': '' }),
      ...inFolder('.hidden/one', TINY_THEME),
      ...inFolder('node_modules/two', TINY_THEME),
      ...inFolder('denied', TINY_THEME),
      '.sitewright.json': '{"deny": ["denied"]}',
      'acme/tiny/._page.php': '',
    });
    symlinkSync(scratchFolder(TINY_THEME), join(t.root, 'linked'));
    symlinkSync('loop', join(t.root, 'loop'));
    expect(await t.agent.call('theme.list')).toMatchObject([
      { slug: theme, manifest: { name: 'Tiny' }, templates: ['page'], buildOutputExists: false, errors: [] },
      { slug: 'bad', buildOutputExists: true, errors: [expect.stringContaining('500')] },
      { slug: 'linked', errors: [expect.stringContaining('link')] },
    ]);
  });

  it('lists files without secrets and libraries, in pages', async () => {
    put({ '.env': 'KEY=1', 'node_modules/x/index.js': '', 'css/a.css': 'a{}' });
    expect(await names()).toEqual(['css/a.css', 'page.php', 'theme.json']);
    expect(await names({ path: 'node_modules' })).toEqual(['node_modules/x/index.js']);
    expect((await t.agent.fail('theme.files', { theme, path: 'ccs' })).message).toContain('css');
    expect((await t.agent.fail('theme.read', { theme, path: 'a.css' })).message).toContain('css/a.css');
    expect((await t.agent.fail('theme.read', { theme, path: '.env' })).code).toBe('FORBIDDEN');

    put(Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`icons/${index}.svg`, ''])));
    const first = await t.agent.call('theme.files', { theme, path: 'icons' });
    const rest = await names({ path: 'icons', offset: first.at(-1).next });
    expect(first.length - 1 + rest.length).toBe(250);
  });

  it('keeps every path inside its theme', async () => {
    t.put(inFolder('acme/tiny-too', TINY_THEME));
    const outside = scratchFolder({ 'a.txt': 'outside' });
    symlinkSync(outside, join(t.root, theme, 'out'));
    symlinkSync('../tiny-too', join(t.root, theme, 'sibling'));
    for (const path of ['out/a.txt', 'sibling/page.php', '../tiny-too/page.php', join(outside, 'a.txt')]) {
      expect((await t.agent.fail('theme.read', { theme, path })).code).toBe('FORBIDDEN');
      expect((await t.agent.fail('theme.write', { theme, path, content: 'x' })).code).toBe('FORBIDDEN');
      expect((await t.agent.fail('theme.move_file', { theme, path: 'page.php', to: path })).code).toBe(
        'FORBIDDEN',
      );
    }
    expect(await names()).toEqual(['page.php', 'theme.json']);
    expect(readFileSync(join(outside, 'a.txt'), 'utf8')).toBe('outside');
  });

  it('reads any long text in parts that add up to it', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\r\n', '\uFEFF'), minLength: 1 }),
        async (unit) => {
          const content = `x${unit.repeat(Math.ceil(20_000 / unit.length))}`;
          put({ 'long.txt': content });
          const parts: string[] = [];
          for (let offset = 0; offset !== undefined;) {
            const part = await t.agent.call('theme.read', { theme, path: 'long.txt', offset });
            parts.push(part.content);
            offset = part.next;
          }
          expect(parts.length).toBeGreaterThan(1);
          expect(parts.join('')).toBe(content);
        },
      ),
      { numRuns: 15 },
    );
  });

  it('marks a binary file, moves it intact, and refuses a huge one', async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, index) => index));
    put({ 'logo.png': bytes, 'huge.js': Buffer.alloc(30_000_000, 'a') });
    chmodSync(join(t.root, theme, 'logo.png'), 0o640);
    const read = await t.agent.call('theme.read', { theme, path: 'logo.png' });
    expect([read.binary, read.size, read.content]).toEqual([true, 256, undefined]);
    expect((await t.agent.fail('theme.write', { theme, path: 'logo.png', content: 'x' })).code).toBe(
      'VALIDATION',
    );
    expect((await t.agent.fail('theme.read', { theme, path: 'huge.js' })).message).toContain('limit');

    const before = treeOf(t.root);
    await t.agent.confirm('theme.move_file', { theme, path: 'logo.png', to: 'img/logo.png' });
    expect(readFileSync(join(t.root, theme, 'img/logo.png'))).toEqual(bytes);
    expect(statSync(join(t.root, theme, 'img/logo.png')).mode & 0o777).toBe(0o640);
    await t.agent.confirm('site.undo');
    expect(treeOf(t.root)).toEqual(before);
  });

  it('keeps CRLF and the byte order mark through diff, write and edit', async () => {
    put({ 'a.css': '\uFEFFa {\r\n  top: 0;\r\n}\r\n' });
    const file = { theme, path: 'a.css' };
    expect(await t.agent.call('theme.diff', { ...file, content: 'a {\n  top: 0;\n}\n' })).toMatchObject({
      changed: false,
    });
    const content = 'a {\n  top: 1px;\n}\n';
    expect(await t.agent.call('theme.diff', { ...file, content })).toMatchObject({
      changed: true,
      added: 1,
      removed: 1,
    });
    await t.agent.confirm('theme.write', { ...file, content });
    await t.agent.confirm('theme.edit', { ...file, find: '1px;\n', replace: '2px;\n  left: 0;\n' });
    expect(text('a.css')).toBe('\uFEFFa {\r\n  top: 2px;\r\n  left: 0;\r\n}\r\n');
  });

  it('drops the byte order mark that makes Automad ignore theme.json', async () => {
    put({ 'theme.json': '\uFEFF{"name": "Tiny"}\r\n' });
    await t.agent.confirm('theme.edit', { theme, path: 'theme.json', find: 'Tiny', replace: 'Small' });
    expect(text('theme.json')).toBe('{"name": "Small"}\r\n');
  });

  it('binds a token to the file, the content and what was there', async () => {
    const args = { theme, path: 'page.php', content: 'new' };
    for (const other of [{ path: 'other.php' }, { content: 'else' }]) {
      const { confirmToken } = await t.agent.call('theme.write', args);
      expect(
        (await t.agent.fail('theme.write', { ...args, ...other, confirm_token: confirmToken })).code,
      ).toBe('FORBIDDEN');
    }
    const { confirmToken } = await t.agent.call('theme.write', args);
    put({ 'page.php': 'edited meanwhile' });
    expect((await t.agent.fail('theme.write', { ...args, confirm_token: confirmToken })).code).toBe(
      'CONFLICT',
    );
    expect(text('page.php')).toBe('edited meanwhile');
  });

  it.each([
    ['page.php', '<@ if @{ title } @>open'],
    ['page.php', '<?php if ( ?>'],
    ['theme.json', '{"masks": "x"}'],
    ['a.css', 'a { top: 0'],
  ])('lets nothing into %s that breaks it: %s', async (path, content) => {
    const before = treeOf(t.root);
    expect((await t.agent.fail('theme.write', { theme, path, content })).message).toContain(`${path}:1:`);
    expect((await t.agent.call('theme.diff', { theme, path, content })).warning).toContain(`${path}:1:`);
    expect(treeOf(t.root)).toEqual(before);
    put({ 'draft.txt': content });
    const moved = await t.agent.fail('theme.move_file', { theme, path: 'draft.txt', to: `new/${path}` });
    expect(moved.code).toBe('VALIDATION');
    expect([text('page.php'), text('theme.json')]).toEqual([
      TINY_THEME['page.php'],
      TINY_THEME['theme.json'],
    ]);
  });

  it('confirms an edit, takes its text literally, and undoes it', async () => {
    put({ 'a.txt': 'one two one' });
    const edit = { theme, path: 'a.txt', find: 'one', replace: '$&' };
    expect((await t.agent.fail('theme.edit', edit)).message).toContain('replace_all');
    expect((await t.agent.call('theme.edit', { ...edit, replace_all: true })).allowed).toBe('pending');
    expect(text('a.txt')).toBe('one two one');
    await t.agent.confirm('theme.edit', { ...edit, replace_all: true });
    expect(text('a.txt')).toBe('$& two $&');
    await t.agent.confirm('site.undo');
    expect(text('a.txt')).toBe('one two one');
  });

  it('says who includes a file that it deletes', async () => {
    put({ 'page.php': '<@ parts/head.php @>', 'parts/head.php': '<head></head>' });
    const reply = await t.agent.confirm('theme.delete_file', { theme: 'tiny', path: 'parts/head.php' });
    expect(reply.warning).toContain('included by page.php');
    expect(existsSync(join(t.root, theme, 'parts/head.php'))).toBe(false);
    await t.agent.confirm('site.undo');
    expect(text('parts/head.php')).toBe('<head></head>');
  });
});

describe('what a theme write says of its mistakes', () => {
  const t = useThemesFolder();

  it('names those that parse in the diff, the preview and the reply, and writes all the same', async () => {
    const content = '{{ title }}\n@{ title | markdwn }\n<@ later.php @>\n';
    const write = { theme, path: 'parts/new.php', content };
    const replies = [
      await t.agent.call('theme.diff', write),
      await t.agent.call('theme.write', write),
      await t.agent.confirm('theme.write', write),
    ];
    for (const { warning } of replies)
      expect(warning).toMatch(/Line 1: .*Twig.*Line 2: .*markdown\?.*Line 3: .*later\.php/);
    expect(t.text(`${theme}/parts/new.php`)).toBe(content);
    const sound = await t.agent.confirm('theme.edit', {
      theme,
      path: 'page.php',
      find: '<h1>',
      replace: '<@ parts/new.php @><h1>',
    });
    expect(sound.warning).toBeUndefined();
  });

  it('names a snippet whose file is not included', async () => {
    t.put(inFolder(theme, { 'snippets/trail.php': '<@ snippet trail @>x<@ end @>' }));
    const edit = { theme, path: 'page.php', find: '<h1>', replace: '<@ trail @><h1>' };
    expect((await t.agent.confirm('theme.edit', edit)).warning).toContain('Add <@ snippets/trail.php @>');
  });

  it('points at the inner block that lacks its end', async () => {
    const content = '<@ snippet a @>\n\t<@ if @{ x } @>x<@ end @>\n\t<@ if @{ y } @>\n\t\ty\n<@ end @>\n';
    const { message } = await t.agent.fail('theme.write', { theme, path: 'page.php', content });
    expect(message).toContain('the block in line 3 lacks it');
  });

  it('names the templates that link a stylesheet which goes', async () => {
    t.put(inFolder(theme, { 'css/a.css': '', 'page.php': '<link href="/packages/@{ theme }/css/a.css">' }));
    expect((await t.agent.call('theme.delete_file', { theme, path: 'css/a.css' })).warning).toContain(
      'page.php',
    );
  });
});

describe('images and fonts of a theme', async () => {
  const font = Buffer.from('wOF2\0\x01\xFF', 'latin1');
  const media = scratchFolder({
    'hero.jpeg': await locatedPhoto(),
    'a.woff2': font,
    'accounts.php': '<?php',
  });
  const t = useThemesFolder(() => ({ AUTOMAD_MEDIA_PATH: media }));
  const bytesOf = (path: string) => readFileSync(join(t.root, theme, path));

  it('go in by path, a photo without its location, and undo takes them out', async () => {
    const before = treeOf(t.root);
    await t.agent.confirm('theme.write', { theme, path: 'fonts/b.woff2', source: 'a.woff2' });
    expect(bytesOf('fonts/b.woff2')).toEqual(font);
    const { photo } = await t.agent.confirm('theme.write', { theme, path: 'hero.jpg', source: 'hero.jpeg' });
    expect([photo.slice(0, 8), bytesOf('hero.jpg').includes(SECRET)]).toEqual(['location', false]);
    for (const _change of [1, 2]) await t.agent.confirm('site.undo');
    expect(treeOf(t.root)).toEqual(before);
  });

  it('are never made of text, nor of another kind of file', async () => {
    const refusals: [object, string][] = [
      [{ path: 'logo.png', content: 'iVBORw0KGgo=' }, 'AUTOMAD_MEDIA_PATH'],
      [{ path: 'A.WOFF2', content: 'd09GMg==' }, 'AUTOMAD_MEDIA_PATH'],
      [{ path: 'logo.svg', content: 'data:image/svg+xml;base64,PHN2Zy8+' }, 'SVG markup'],
      [{ path: 'a.css', source: 'accounts.php' }, 'no image'],
      [{ path: 'a.png', source: 'hero.jpeg' }, '.jpg'],
      [{ path: 'a.png', source: '../a.png' }, 'relative path'],
      [{ path: 'a.css' }, 'either content'],
    ];
    for (const [args, message] of refusals)
      expect((await t.agent.fail('theme.write', { theme, ...args })).message).toContain(message);
  });

  it('are found by their names as people type them', async () => {
    t.put(inFolder('the\u0300me', { ...TINY_THEME, 'cafe\u0301/a\u202Fb.css': 'a{}' }));
    const file = { theme: 'thème', path: 'café/a b.css' };
    await t.agent.confirm('theme.write', { ...file, content: 'b{}' });
    expect(t.text('the\u0300me/cafe\u0301/a\u202Fb.css')).toBe('b{}');
    expect((await t.agent.call('theme.read', file)).content).toBe('b{}');
  });
});
