import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { unlessMissing } from '../../common/files.js';
import { keepSecret, redact } from '../../common/secrets.js';
import { isRecord } from '../../common/records.js';
import { COMPUTED } from '../source/static-value.js';

const SECRET_NAME = /secret|token|passw|pass$|key$|credential|private|auth(?!or(?!iz))|dsn|cookie|webhook/i;
const BUILT_IN_PLUGINS = new Set(['docs', 'sitemap', 'feed']);
const HIDDEN = '[redacted]';
/** Shorter values, such as "true" or "production", are ordinary words in a build's output too. */
const SHORTEST_SECRET = { named: 6, other: 12 };

/** The compiler loads the .env files, and what it runs may print their values. */
export function keepEnvSecrets(root: string): void {
  const fromFiles = readdirSync(root, { withFileTypes: true })
    .filter((entry) => /^\.env(\.|$)/.test(entry.name) && !/example|sample/.test(entry.name))
    .flatMap((entry) =>
      entry.isDirectory() ? [] : (unlessMissing(() => readFileSync(join(root, entry.name))) ?? []),
    )
    .flatMap((bytes) => Object.entries(parseEnv(new TextDecoder().decode(bytes))));
  const inherited = Object.entries(process.env).filter(([name]) => SECRET_NAME.test(name));
  for (const [name, value] of [...fromFiles, ...inherited] as [string, string][]) {
    const shortest = SECRET_NAME.test(name) ? SHORTEST_SECRET.named : SHORTEST_SECRET.other;
    if (value.length >= shortest && !name.startsWith('KRATE_PUBLIC_')) keepSecret(value);
  }
}

function withoutUrlSecrets(text: string): string {
  return text
    .replace(/(?<=:\/\/)[^\s/@]+(?=@)/g, HIDDEN)
    .replace(/(?<=[?&])([\w-]+)=[^&#\s]+/g, (pair, name: string) =>
      SECRET_NAME.test(name) ? `${name}=${HIDDEN}` : pair,
    );
}

/** A config value fit for a reply. Any text in the options of a third party's plugin may be a secret. */
export function withoutSecrets(value: unknown, hideText: boolean = false): unknown {
  if (value === COMPUTED) return '[computed]';
  if (typeof value === 'string') return hideText ? HIDDEN : withoutUrlSecrets(redact(value));
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, hideText));
  return isRecord(value) ? recordWithoutSecrets(value, hideText) : value;
}

export function recordWithoutSecrets(
  value: Record<string, unknown>,
  hideText: boolean = false,
): Record<string, unknown> {
  const foreignPlugin = !BUILT_IN_PLUGINS.has(String(value['name']));
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    SECRET_NAME.test(key) ? HIDDEN : withoutSecrets(item, hideText || (key === 'options' && foreignPlugin)),
  ]);
  return Object.fromEntries(entries);
}
