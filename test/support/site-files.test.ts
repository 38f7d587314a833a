import { expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { fileHashesOf } from '../support/site-files.js';

it("hashes a site's files, hidden ones too, without its history and its cache", () => {
  const kept = ['config/config.php', 'packages/a/b/page.php', 'pages/.trash/old/data', 'shared/data'];
  const ignored = ['cache/a.png', 'pages/.history', 'pages/.trash/old/.history'];
  const files = Object.fromEntries([...kept, ...ignored].map((path) => [path, 'Same']));
  const hashes = fileHashesOf(scratchFolder(files));
  expect(Object.keys(hashes)).toEqual(kept);
  expect(fileHashesOf(scratchFolder({ ...files, 'shared/data': 'Other' }))).toEqual({
    ...hashes,
    'shared/data': expect.not.stringContaining(hashes['shared/data']!),
  });
});
