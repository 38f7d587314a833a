import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { unlessMissing } from '../../../common/files.js';
import { lacks } from '../../model/releases.js';

/** The keys that Automad takes from its environment, of those that Sitewright reads. */
const SETTING =
  /^AM_((CACHE|DEBUG|MAIL_SMTP)_|(MAIL_FROM|MAIL_TRANSPORT|ALLOWED_FILE_TYPES|OPEN_BASEDIR_ENABLED)$)/;
const MCP_SETTING = /^AM_MCP_SERVER_/;
/** PHP reads these in an INI file as an empty value, which Automad passes over. */
const EMPTY_IN_INI = /^(false|off|no|none|null)$/i;
const SHORTEST_KEY = 32;

export interface EnvFile {
  /** They override every config file. */
  settings: Record<string, string | boolean>;
  /** What named config files are encrypted with. */
  key?: string;
}

function encryptionKey(root: string, variables: Record<string, string>): string | undefined {
  const { AM_ENCRYPTION_KEY: given, AM_ENCRYPTION_KEY_FILE: file } = variables;
  const key = (
    given ||
    (file && unlessMissing(() => readFileSync(resolve(root, file), 'utf8'))) ||
    ''
  ).trim();
  return Buffer.byteLength(key) >= SHORTEST_KEY ? key : undefined;
}

/** `versionOf` is asked only when there is such a file. */
export function readEnvFile(root: string, versionOf: (root: string) => string | undefined): EnvFile {
  const text = unlessMissing(() => new TextDecoder().decode(readFileSync(join(root, '.env'))));
  if (!text) return { settings: {} };
  const version = versionOf(root);
  const variables = parseEnv(text) as Record<string, string>;
  const isIni = lacks(version, 'literalEnv');
  const settings = Object.entries(variables)
    .filter(([name]) => SETTING.test(name) || (MCP_SETTING.test(name) && !lacks(version, 'mcpServer')))
    .filter(([, value]) => value !== '' && !(isIni && EMPTY_IN_INI.test(value)))
    .map(([name, value]) => [name, /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value]);
  return {
    settings: Object.fromEntries(settings),
    key: lacks(version, 'encryptedConfig') ? undefined : encryptionKey(root, variables),
  };
}
