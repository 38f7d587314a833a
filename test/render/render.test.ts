import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cacheFolders } from '../../src/automad/backend/folder/cache.js';
import { block, page, PHOTO, soundSite, template } from '../audit/faulty-site.js';
import { type Agent, startAgent } from '../support/agent.js';
import { listen } from '../support/loopback.js';
import { copyInstall, installsOrMissing, newestInstall } from '../support/real-automad.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { folderTarget, realTargets, useSite } from '../support/sites.js';

const html = (url: string, more: object = {}) => ['pages.get', { url, format: 'html', ...more }] as const;
const withTemplate = (name: string, line: string) => ({
  [`packages/test/plain/${name}.php`]: template(line),
  ...page(name, [], { template: name }),
});

async function agentOn(dir: string, env: Record<string, string> = {}, ownProcess = false) {
  const agent = await startAgent({ dir, env, ownProcess });
  onTestFinished(() => agent.close());
  return agent;
}

function snapshot(root: string) {
  return readdirSync(root, { recursive: true, encoding: 'utf8' }).map(
    (path) => `${path} ${statSync(join(root, path)).mtimeMs}`,
  );
}

describe.skipIf(!newestInstall).each([folderTarget, ...realTargets])('$name', (target) => {
  const context = useSite(target);

  test('gives the draft or the published version, without dashboard markup', async () => {
    const { agent, site } = context;
    await agent.call('pages.update', { url: '/about', fields: { intro: 'Drafted' }, publish: false });
    const draft = await agent.call(...html('/about'));
    const published = await agent.call(...html('/about', { version: 'published' }));
    expect(draft.version).toBe('draft');
    expect(draft.html).toContain('<p class="intro">Drafted</p>');
    expect(draft.html).not.toMatch(/inpage|csrf/);
    const bodyOf = (page: string) => page.slice(page.indexOf('<body'));
    expect(bodyOf(published.html)).toBe(bodyOf((await site.visit('/about')).html));
    expect(bodyOf(draft.html).replace('Drafted', 'Who we are')).toBe(bodyOf(published.html));
  });

  test('shows a private page as a draft only', async () => {
    expect((await context.agent.call(...html('/team/notes'))).html).toContain('Text of Notes.');
    expect(await context.agent.fail(...html('/team/notes', { version: 'published' }))).toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringContaining('version: "draft"'),
    });
  });

  test('names a redirect, and pages through a long page', async () => {
    const { agent } = context;
    await agent.confirm('pages.update', { url: '/contact', fields: { url: '/about' } });
    expect(await agent.call(...html('/contact'))).toEqual({
      url: '/contact',
      version: 'published',
      redirect: '/about',
    });
    await agent.call('pages.update', { url: '/about', fields: { intro: 'long '.repeat(5000) } });
    const first = await agent.call(...html('/about'));
    const rest = await agent.call(...html('/about', { offset: first.next }));
    expect(first.html + rest.html).toHaveLength(first.total);
    expect(rest.html).toMatch(/<\/html>$/);
  });

  test("turns a 500 into Automad's message, with file and line and no stack trace", async () => {
    const { agent, site } = context;
    writeFiles(site.root, {
      'packages/test/plain/post.php': '<html>\n\n<?php throw new Exception("Out of tea"); ?>',
    });
    site.dropCache();
    const { message } = await agent.fail(...html('/blog/first'));
    expect(message).toBe('/blog/first answers 500: Out of tea (test/plain/post.php, line 3).');
  });
});

describe.skipIf(!newestInstall).each(installsOrMissing)('the preview on Automad $version', (install) => {
  test('writes nothing into the site or its cache, calls no other host, and works read-only', async () => {
    let requests = 0;
    const other = await listen((_request, response) => response.end(String(++requests)));
    onTestFinished(other.close);
    const calls = `<?php curl_exec(curl_init('${other.url}')); @file_get_contents('${other.url}'); ?>`;
    const images = [
      block('a', 'image', { url: 'a.jpg', alt: 'A' }),
      block('b', 'image', { url: `${other.url}/b.jpg`, alt: 'B' }),
    ];
    const root = copyInstall(
      install,
      soundSite({ ...page('images', images), 'pages/images/a.jpg': PHOTO, ...withTemplate('calls', calls) }),
    );
    const before = snapshot(root);
    const agent = await agentOn(root, { AUTOMAD_WRITE_MODE: 'read-only', no_proxy: '127.0.0.1' });
    for (const version of ['published', 'draft']) {
      expect(
        (await agent.call(...html('/images', { version }))).html.match(/image="\/cache\/images\/[^"]+"/g),
      ).toHaveLength(2);
      expect((await agent.call(...html('/calls', { version }))).html).toContain('All about calls.');
    }
    expect(requests).toBe(0);
    expect(snapshot(root)).toEqual(before);
    expect(
      cacheFolders(root).flatMap((folder) =>
        statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [],
      ),
    ).toEqual([]);
  });
});

describe.skipIf(!newestInstall)('the preview', () => {
  const install = (files = {}) =>
    copyInstall(newestInstall!, soundSite(files), join(scratchFolder(), 'my site'));

  const portPage = withTemplate('port', "[<?php echo $_SERVER['SERVER_PORT']; ?>]");
  const originOf = async (agent: Agent) =>
    `http://127.0.0.1:${/\[(\d+)\]/.exec((await agent.call(...html('/port'))).html)![1]}`;

  test('shows changes to content and templates at once', async () => {
    const root = install();
    const agent = await agentOn(root);
    for (const word of ['one', 'two', 'six']) {
      writeFiles(root, {
        'packages/test/plain/page.php': template(`<i>${word}</i>`),
        ...page('', [], { title: word }),
      });
      expect((await agent.call(...html('/'))).html).toMatch(
        new RegExp(`<h1>${word}</h1>.*<i>${word}</i>`, 's'),
      );
    }
  });

  test('names the cause of a 500 inside the engine, and outlives a crash', async () => {
    const agent = await agentOn(
      install({
        ...withTemplate('pipe', '@{ title | /0 }'),
        ...withTemplate('crash', '<?php posix_kill(getmypid(), 9); ?>'),
        ...page('odd', [block('b', 'heading', {})]),
        ...page('lost', [], { template: 'nope' }),
      }),
    );
    expect((await agent.fail(...html('/pipe'))).message).toContain(
      'Division by zero (test/plain/pipe.php, line 5)',
    );
    expect((await agent.fail(...html('/odd'))).message).toMatch(/\(\+main, block b\).*Did you mean header/);
    expect((await agent.fail(...html('/lost'))).message).toContain('Template missing!');
    expect((await agent.fail(...html('/crash'))).message).toContain('test/plain/crash.php');
    expect((await agent.call(...html('/'))).html).toContain('All about home.');
  });

  test('refuses other callers, and ends with the server', async () => {
    const temporary = scratchFolder();
    const root = install(portPage);
    const agent = await agentOn(root, { TMPDIR: temporary });
    const origin = await originOf(agent);
    for (const path of ['/', '/pages/data', '/config/config.php', '/dashboard']) {
      const response = await fetch(origin + path);
      expect([response.status, await response.text()]).toEqual([403, '']);
    }
    await agent.close();
    await vi.waitFor(() => expect(fetch(origin)).rejects.toThrow(), 5000);
    expect(readdirSync(temporary)).toEqual([]);
    expect(readFileSync(join(root, 'pages/data'), 'utf8')).toContain('All about home.');
  });

  test.skipIf(process.platform === 'win32')('ends when the server is killed outright', async () => {
    const agent = await agentOn(install(portPage), {}, true);
    const origin = await originOf(agent);
    process.kill(agent.pid, 'SIGKILL');
    await vi.waitFor(() => expect(fetch(origin)).rejects.toThrow(), 10_000);
  });

  test('says that PHP is missing', async () => {
    const agent = await agentOn(install(), { PATH: scratchFolder() });
    expect(await agent.fail(...html('/'))).toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('needs PHP'),
    });
  });
});

test('a folder without Automad says so', async () => {
  const agent = await agentOn(soundSite());
  expect(await agent.fail(...html('/'))).toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringContaining('no Automad'),
  });
});
