import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../scratch.js';

/** A config file as the dashboard of that beta saves it. */
export function configSource(settings: object, beta: number) {
  const json = JSON.stringify(settings, null, 4);
  return beta >= 60
    ? `<?php\ndefined('AUTOMAD') or die();\nreturn '${json.replaceAll('\\', '\\\\').replaceAll("'", "\\'")}';\n`
    : `<?php return <<< 'JSON'\r\n${json}\r\nJSON;\r\n`;
}

function readFile(root: string, name: string): Record<string, any> {
  const file = join(root, 'config', name);
  if (!existsSync(file)) return {};
  const source = readFileSync(file, 'utf8');
  const json = /\{.*\}/s.exec(source)?.[0] ?? '{}';
  return JSON.parse(/^return '/m.test(source) ? json.replace(/\\(.)/g, '$1') : json);
}

/** Each file is PHP that returns JSON. The first one to set a key wins. */
export function readConfig(root: string): Record<string, any> {
  const folder = join(root, 'config');
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter((name) =>
    /^config\.(.+\.)?php$/.test(name),
  );
  const settings = names.sort().map((name) => readFile(root, name));
  return Object.assign({}, ...settings.reverse());
}

export function updateConfig({ root, beta }: { root: string; beta: number }, name: string, settings: object) {
  writeFiles(root, { [`config/${name}`]: configSource({ ...readFile(root, name), ...settings }, beta) });
}
