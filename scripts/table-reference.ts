import { readFileSync } from 'node:fs';
import { RULES } from '../src/audit/rules.js';
import { CREDENTIALS, SETTINGS as SITE_SETTINGS } from '../src/automad/backend/config.js';
import { SEVERITIES } from '../src/automad/templates/syntax/problems.js';
import { HELP } from '../src/cli/command-line.js';
import { SETTING_ROWS } from '../src/cli/setting-table.js';
import { packagePath } from '../src/common/package.js';
import { KINDS } from '../src/krate/source/ast/kinds.js';
import { code, escape, table } from './markdown.js';

const settings = SETTING_ROWS.map(
  ([name, { default: byDefault, choices = byDefault ? [byDefault] : [], description }]) => [
    code(name),
    choices.map((value) => (value === byDefault ? `**${code(value)}**` : code(value))).join(', '),
    escape(description),
  ],
);

const siteSettings = [
  ...Object.entries(SITE_SETTINGS).map(([name, { group, key, initial }]) =>
    [group, name, key, JSON.stringify(initial)].map(code),
  ),
  ...Object.entries(CREDENTIALS).map(([name, key]) => [...['mail', name, key].map(code), '']),
];

const rules = Object.entries(RULES).map(([id, [severity, repair]]) => [code(id), severity, escape(repair)]);

const templateFindings = [...new Set(Object.values(SEVERITIES))].map((severity) => [
  severity,
  Object.entries(SEVERITIES)
    .flatMap(([name, its]) => (its === severity ? [code(name)] : []))
    .join(', '),
]);

/** What each release changed is in the comments of that table, so it is read as text. */
const releases = Array.from(
  readFileSync(packagePath('src/automad/model/releases.ts'), 'utf8').matchAll(
    /^(?: {2}\/\*\* (.*) \*\/\r?\n)? {2}(\w+): (\d+),/gm,
  ),
  ([, comment, name, beta]) => [beta!, comment ?? name!],
);

const nodeKinds = Object.entries(KINDS).map(([kind, { fields }]) => [
  code(kind),
  Object.keys(fields).map(code).join(', '),
]);

const SECTIONS = {
  Commands: `\`\`\`text\n${HELP}\`\`\``,
  Settings: table(['Variable', 'Values, default in bold', 'Meaning'], settings),
  'System settings': table(['`type`', 'In `payload`', "Automad's key", 'Default'], siteSettings),
  'Check rules': table(['Rule', 'Usual severity', 'Usual repair'], rules),
  'Template findings': table(['Usual severity', 'Codes'], templateFindings),
  'Automad releases': table(['From beta', 'What Automad changed'], releases),
  'Krate nodes': table(['Kind', 'Fields'], nodeKinds),
};

export const tableReference = `${[
  '# Reference tables',
  '<!-- Generated from the source by `npm run docs:tools`. Do not edit. -->',
  ...Object.entries(SECTIONS).flatMap(([heading, body]) => [`## ${heading}`, body]),
].join('\n\n')}\n`;
