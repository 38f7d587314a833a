import type { Planning } from '../../../changes/plan.js';
import { messageOf, ToolError } from '../../../common/errors.js';
import { packagePath } from '../../../common/package.js';
import { isRecord } from '../../../common/records.js';
import { decodeText, withLineEndingsOf } from '../../../workspace/text-file.js';
import { slugOf } from '../../model/slug.js';
import type { AutomadSite } from '../../steps/site.js';
import { blankTheme } from './blank-theme.js';
import { checkNewKey, type NewThemePlan, planNewTheme } from './new-theme.js';
import { readSource, type SourceFiles } from './source-files.js';

export interface ScaffoldArguments {
  name: string;
  theme?: string;
  blank?: boolean;
  description?: string;
  author?: string;
  license?: string;
  version?: string;
}

type Json = Record<string, unknown>;

function rewrite({ files }: SourceFiles, path: string, change: (text: string) => string): void {
  const file = files.get(path);
  if (!file) return;
  const text = decodeText(file.bytes, path);
  files.set(path, { ...file, bytes: Buffer.from(withLineEndingsOf(text, change(text))) });
}

function parseManifest(path: string, text: string): Json {
  try {
    const json: unknown = JSON.parse(text);
    if (isRecord(json)) return json;
    throw new Error('it holds no object');
  } catch (error) {
    throw new ToolError('VALIDATION', `Repair the starter kit's ${path}: ${messageOf(error)}.`);
  }
}

/** A value that is undefined removes the kit's own. */
function rewriteJson(kit: SourceFiles, path: string, values: (json: Json) => Json): void {
  rewrite(kit, path, (text) => {
    const json = parseManifest(path, text);
    const indent = /^[ \t]+/m.exec(text)?.[0] ?? 2;
    return `${JSON.stringify({ ...json, ...values(json) }, null, indent)}\n`;
  });
}

function asMarkdownLine(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#&~|!]/g, '\\$&');
}

function personalise(kit: SourceFiles, key: string, args: ScaffoldArguments): void {
  const { name, description, author, version = '0.1.0' } = args;
  // The kit's licence covers the copy unless the caller names another.
  const license = args.license && { license: args.license };
  const [folder = '', vendor = author ?? 'local'] = key.split('/').reverse();
  const npm = { name: slugOf(folder), version };
  rewriteJson(kit, 'theme.json', () => ({ name, description, author, ...license, version }));
  rewriteJson(kit, 'package.json', () => ({ ...npm, description, author, ...license }));
  rewriteJson(kit, 'package-lock.json', ({ packages }) => ({
    ...npm,
    packages: isRecord(packages) ? { ...packages, '': { ...(packages[''] as Json), ...npm } } : packages,
  }));
  rewriteJson(kit, 'composer.json', () => ({
    name: `${slugOf(vendor)}/${npm.name}`,
    description,
    authors: author && [{ name: author }],
    ...license,
    version: undefined,
  }));
  rewrite(kit, 'README.md', (text) => text.replace(/^# .*/, () => `# ${asMarkdownLine(name)}`));
}

export async function planScaffold(
  site: AutomadSite,
  given: ScaffoldArguments,
  planning: Planning,
): Promise<NewThemePlan> {
  const { themes, settings } = site;
  const name = given.name.trim();
  if (name === '') throw new ToolError('VALIDATION', 'name is blank. Give the theme a name.');
  const key = given.theme ?? slugOf(name);
  checkNewKey(themes, key);
  const kit = given.blank
    ? blankTheme()
    : readSource(themes, settings.starterKitPath ?? packagePath('starter'), 'AUTOMAD_STARTER_KIT_PATH');
  personalise(kit, key, { ...given, name });
  return planNewTheme(themes, { key, summary: `Scaffold the theme ${key}`, name }, kit, planning);
}
