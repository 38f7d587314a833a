import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { startAgent } from '../support/agent.js';
import { fixtureSite, pageFile } from '../support/fixture-site.js';
import { type Exchange, isSave } from '../support/proxy.js';
import { copyInstall, newestInstall, serveAutomad } from '../support/real-automad.js';
import { realTargets, standInTargets } from '../support/sites.js';
import { imageBlock, isDownload, png, source, useMediaSite } from './support.js';

const loseReply = async ({ forward, response }: Exchange) => (await forward(), response.destroy());
const isChunk = (index: number) => (exchange: Exchange) =>
  exchange.route === 'file-collection/upload' && exchange.body.includes(`"dzchunkindex"\r\n\r\n${index}\r\n`);

describe.each([...standInTargets, ...realTargets.slice(-1)])('media faults on $name', (target) => {
  const t = useMediaSite(target);
  const film = randomBytes(2_500_000);

  it.each([1, 2])('neither fails nor doubles chunk %i when its reply is lost', async (index) => {
    t.site.proxy.inject(isChunk(index), loseReply);
    expect((await t.agent.call('media.upload', { source: source('a.mp4', film) })).ok).toBe(true);
    expect(t.file('shared/a.mp4')?.equals(film)).toBe(true);
  });

  it('notices a chunk that was delivered twice, and keeps the old file', async () => {
    t.put({ 'shared/a.mp4': 'The old film' });
    t.site.proxy.inject(
      isChunk(1),
      async ({ forward, response }) => (await forward(), response.end((await forward()).bytes)),
    );
    expect(
      (await t.agent.fail('media.upload', { source: source('a.mp4', film), overwrite: true })).code,
    ).toBe('NETWORK');
    expect(String(t.file('shared/a.mp4'))).toBe('The old film');
  });

  it('finishes a delete and a restore whose replies are lost', async () => {
    t.put({ 'shared/a.png': png(), 'shared/a.png.caption': 'Ours' });
    t.site.proxy.inject(
      ({ route, body }) => route === 'file-collection/list' && body.includes('delete'),
      loseReply,
    );
    expect((await t.agent.confirm('media.delete', { filename: 'a.png' })).ok).toBe(true);
    expect(t.names('shared')).toEqual([]);
    t.site.proxy.inject(isChunk(0), loseReply);
    await t.agent.confirm('site.undo');
    expect(String(t.file('shared/a.png.caption'))).toBe('Ours');
  });

  describe('with a draft of ours in the way of a rename', () => {
    const prepare = async () => {
      t.put({
        'shared/a.png': png(),
        'pages/about/data': pageFile('about', 'About', {
          '+main': { blocks: [imageBlock('/shared/a.png')] },
        }),
      });
      await t.agent.call('pages.update', { url: '/about', fields: { intro: 'Secret plan' }, publish: false });
    };
    const expectOnly = (name: string) => {
      const { draft, published } = t.site.stored('/about');
      expect([draft.intro, published.intro]).toEqual(['Secret plan', undefined]);
      for (const version of [draft, published])
        expect(version['+main'].blocks[0].data.url).toBe(`/shared/${name}`);
      expect(t.names('shared')).toEqual([name]);
    };
    const nthSave = (n: number) => (exchange: Exchange) => isSave(exchange) && --n === 0;

    it.each([
      ['the publish', () => 'page/publish'],
      ['the first save', () => nthSave(1)],
      ['the last save', () => nthSave(2)],
    ])('survives losing the reply to %s', async (_name, matcher) => {
      await prepare();
      t.site.proxy.inject(matcher(), loseReply);
      await t.agent.confirm('media.rename', { filename: 'a.png', new_name: 'b.png' });
      expectOnly('b.png');
    });

    it.each([
      ['to publish', () => 'page/publish'],
      [
        'the redirected version',
        () => (exchange: Exchange) => isSave(exchange) && exchange.body.includes('b.png'),
      ],
    ])('puts everything back when the site refuses %s', async (_name, matcher) => {
      await prepare();
      t.site.proxy.inject(
        matcher(),
        ({ response }) => response.end('{"code":200,"error":"Permissions denied"}'),
        Infinity,
      );
      const args = { filename: 'a.png', new_name: 'b.png' };
      const { confirmToken } = await t.agent.call('media.rename', args);
      expect(
        (await t.agent.fail('media.rename', { ...args, confirm_token: confirmToken })).message,
      ).toContain('denied');
      expectOnly('a.png');
    });
  });

  it('says what cannot be undone when the site does not serve its files', async () => {
    t.put({ 'shared/a.png': png(), 'shared/b.png': png() });
    t.site.proxy.clearFaults();
    t.site.proxy.inject(isDownload, ({ response }) => response.end('<h1>Please log in</h1>'), Infinity);
    expect((await t.agent.fail('media.rename', { filename: 'a.png', new_name: 'c' })).code).toBe(
      'UNSUPPORTED',
    );
    expect(
      await t.agent.call('media.upload', { source: source('b.png', png(1)), overwrite: true }),
    ).toMatchObject({
      allowed: 'pending',
      irreversible: expect.stringContaining('Undo cannot'),
    });
    expect((await t.agent.confirm('media.delete', { filename: 'a.png' })).irreversible).toContain(
      'Undo cannot',
    );
    expect((await t.agent.fail('site.undo')).message).toContain('no copy');
    expect(t.names('shared')).toEqual(['b.png']);
  });
});

describe.skipIf(!newestInstall)('a PHP that drops large chunks without a word', () => {
  it('is reported, and the old file stays', async () => {
    const root = copyInstall(newestInstall!, fixtureSite({ 'shared/a.mp4': 'The old film' }));
    const automad = await serveAutomad(root, { phpArguments: ['-d', 'upload_max_filesize=500K'] });
    const agent = await startAgent({ env: automad.env });
    try {
      const args = { source: source('a.mp4', randomBytes(1_100_000)), overwrite: true };
      expect((await agent.fail('media.upload', args)).message).toContain('upload_max_filesize');
      expect(readFileSync(join(root, 'shared/a.mp4'), 'utf8')).toBe('The old film');
    } finally {
      await agent.close();
      await automad.close();
    }
  });
});
