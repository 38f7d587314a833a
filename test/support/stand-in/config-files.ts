import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../scratch.js';

/** Each file is PHP that returns JSON. The first one to set a key wins. */
export function readConfig(root: string): Record<string, any> {
  const folder = join(root, 'config');
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter((name) =>
    /^config\.(.+\.)?php$/.test(name),
  );
  const settings = names
    .sort()
    .map((name) => JSON.parse(/\{.*\}/s.exec(readFileSync(join(folder, name), 'utf8'))![0]));
  return Object.assign({}, ...settings.reverse());
}

export function writeConfig(root: string, settings: object) {
  writeFiles(root, { 'config/config.php': `<?php return <<< 'JSON'\n${JSON.stringify(settings)}\nJSON;\n` });
}
