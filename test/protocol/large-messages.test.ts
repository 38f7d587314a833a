import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { limitLines } from '../../src/mcp/message-limit.js';
import { connect, folderSite, pages, ROUTES } from './connect.js';

it.each(process.env.TEST_THOROUGH ? ROUTES : ROUTES.slice(0, 1))(
  'refuses an upload of 65 MB over $transport on $version, and goes on serving',
  async (route) => {
    const client = await connect(route, folderSite());
    const source = { filename: 'a.zip', base64: 'AAAA'.repeat(22_000_000) };
    const refusal = await client
      .callTool({ name: 'automad_media', arguments: { action: 'upload', source } })
      .then(
        ({ isError, content }) => isError && JSON.stringify(content),
        (error) => error.message,
      );
    expect(refusal).toContain('Send a file by its path');
    expect((await pages(client, { action: 'get', url: '/about' })).url).toBe('/about');
  },
);

it('passes short lines and answers long ones, however they are cut and ordered', async () => {
  const message = fc.record({
    id: fc.oneof(fc.integer(), fc.string()),
    keys: fc.shuffledSubarray(['jsonrpc', 'id', 'method', 'params'], { minLength: 4 }),
    size: fc.constantFrom(10, 5000),
  });
  const property = fc.asyncProperty(
    fc.array(message),
    fc.integer({ min: 50, max: 9000 }),
    async (messages, cut) => {
      const lines = messages.map(({ id, keys, size }) => {
        const all: any = {
          jsonrpc: '2.0',
          id,
          method: 'ping',
          params: { text: 'x'.repeat(size), id: 'inner' },
        };
        return `${JSON.stringify(Object.fromEntries(keys.map((key) => [key, all[key]])))}\r\n`;
      });
      const refused: unknown[] = [];
      const stream = limitLines(({ id }: any) => refused.push(id), 3000);
      const input = lines.join('');
      for (let at = 0; at < input.length; at += cut) stream.write(input.slice(at, at + cut));
      expect(await text(stream.end())).toBe(lines.filter(({ length }) => length < 3000).join(''));
      expect(refused).toEqual(messages.filter(({ size }) => size > 3000).map(({ id }) => id));
    },
  );
  await fc.assert(property, { numRuns: 30 });
});
