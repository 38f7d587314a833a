import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { writeFiles } from '../scratch.js';

/** Each file is PHP that returns JSON. The first one to set a key wins. */
export function readConfig(root: string): Record<string, any> {
  const files = globSync(['config.php', 'config.*.php'], {
    cwd: join(root, 'config'),
    absolute: true,
  }).sort();
  const settings = files.map((file) => JSON.parse(/\{.*\}/s.exec(readFileSync(file, 'utf8'))![0]));
  return Object.assign({}, ...settings.reverse());
}

export function writeConfig(root: string, settings: object) {
  writeFiles(root, { 'config/config.php': `<?php return <<< 'JSON'\n${JSON.stringify(settings)}\nJSON;\n` });
}
