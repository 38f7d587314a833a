import { ToolError } from '../../../common/errors.js';
import { isRecord } from '../../../common/records.js';
import { decrypt, encrypt, isEncrypted } from './encryption.js';

type Values = Record<string, unknown>;

/** Every release reads this form. */
export const EMPTY_CONFIG_FILE = "<?php\ndefined('AUTOMAD') or die();\nreturn '{}';\n";

const RETURNED_STRING =
  /(?<=\breturn\s*)(?:<<<[ \t]*(?<quote>['"]?)(?<label>\w+)\k<quote>(?<block>[^]*?)\n[ \t]*\k<label>\b|'(?<quoted>[^'\\]*(?:\\[^][^'\\]*)*)'(?=\s*(?:;|\?>)))/;

/** What PHP replaces in a heredoc. It leaves JSON's other escapes alone. */
const INTERPRETED = /\\[nrtvefx\\$0-7]|\$[A-Za-z_{]|\{\$/;

/** A config file is PHP that returns one string: a heredoc, a nowdoc, or one in single quotes. */
function stringIn(source: string): string {
  const { block, quoted } = RETURNED_STRING.exec(source)?.groups ?? {};
  return (
    block ??
    quoted?.replace(/\\([\\'])/g, '$1') ??
    source.slice(source.indexOf('{'), source.lastIndexOf('}') + 1)
  );
}

/** Undefined for an encrypted file that `key` does not open. Automad then passes over it. */
export function parseConfigFile(name: string, source: string, key?: string): Values | undefined {
  const stored = stringIn(source);
  const json = isEncrypted(stored) ? decrypt(stored, key) : stored;
  if (json === undefined) return undefined;
  try {
    const values: unknown = JSON.parse(json);
    // PHP saves no settings as an empty list.
    return isRecord(values) ? values : {};
  } catch {
    // The parser's own message quotes the text, which may be a password.
    throw new ToolError('VALIDATION', `config/${name} holds no valid JSON. Repair it by hand.`);
  }
}

export function sealedError(name: string): ToolError {
  return new ToolError(
    'UNSUPPORTED',
    `config/${name} is encrypted, and the site's .env file does not give its key. Connect to the running site, or use the dashboard.`,
  );
}

/** A config file with other values, in the form that it had. With a `key`, it is encrypted. */
export function withConfigValues(name: string, source: string, values: Values, key?: string): string {
  const { quote, block, quoted } = RETURNED_STRING.exec(source)?.groups ?? {};
  const isLiteral = block === undefined ? quoted !== undefined : quote === "'" || !INTERPRETED.test(block);
  if (!isLiteral) {
    throw new ToolError(
      'UNSUPPORTED',
      `config/${name} holds PHP that a rewrite would change. Edit it by hand, or save any setting in the dashboard once.`,
    );
  }
  const stored = parseConfigFile(name, source, key);
  if (!stored) throw sealedError(name);
  const json = JSON.stringify({ ...stored, ...values }, null, 4);
  const text = key ? encrypt(json, key) : json;
  // A heredoc becomes a nowdoc, where PHP leaves backslashes and "$" alone.
  const literal =
    block === undefined || key ? `'${text.replace(/[\\']/g, '\\$&')}'` : `<<< 'JSON'\n${text}\nJSON`;
  return source.replace(RETURNED_STRING, () =>
    source.includes('\r\n') ? literal.replaceAll('\n', '\r\n') : literal,
  );
}
