import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { ImageResult } from '../actions/declare.js';
import { messageOf } from '../common/errors.js';
import { isRecord } from '../common/records.js';
import { type CommandLine, EXIT, type ExitCode, type Options, refuse } from './command-line.js';
import { chosenSettings } from './config-file.js';
import { withSite } from './one-shot.js';
import type { Settings } from './settings.js';
import { asYaml, canAskPerson, paintDiff, personAgrees, printJson, wantsJson } from './terminal.js';

type Json = Record<string, unknown>;

async function readArguments(operand: string): Promise<Json> {
  const json = operand === '-' ? await text(process.stdin) : operand;
  let args: unknown;
  try {
    args = JSON.parse(json);
  } catch (error) {
    refuse(`The arguments are not JSON (${messageOf(error)}). Check the quotes, or pipe them in with "-".`);
  }
  return isRecord(args) ? args : refuse('The arguments must be a JSON object, such as {"url":"/about"}.');
}

function saveImage({ base64, mimeType }: ImageResult['image'], file: string | undefined): string {
  const path = resolve(file ?? join(mkdtempSync(join(tmpdir(), 'sitewright-')), mimeType.replace('/', '.')));
  writeFileSync(path, base64, 'base64');
  return path;
}

export async function printReply(reply: Json, options: Options): Promise<void> {
  if (wantsJson(options)) return printJson(reply);
  const { diff, ...rest } = reply;
  process.stdout.write(await asYaml(rest));
  if (typeof diff === 'string' && diff) process.stdout.write(`\n${paintDiff(diff.trimEnd())}\n`);
}

export async function run(line: CommandLine): Promise<ExitCode> {
  const [name, json = '{}'] = line.operands;
  if (!name) refuse('call needs a tool, as in: sitewright call site.info');
  // "pages.get" is short for the tool automad_pages with the action get.
  const [, group, action] = /^(?:automad_)?(\w+)\.(\w+)$/.exec(name) ?? [];
  const tool = group ? `automad_${group}` : name;
  const args: Json = { ...(await readArguments(json)), ...(action && { action }) };
  const options = { ...line.options };
  if (options.config !== undefined && typeof args['site'] === 'string') {
    if (args['site'] !== (options.site ??= args['site']))
      refuse('Both --site and the JSON name a site. Give one of them.');
    delete args['site'];
  }
  return callOnce(chosenSettings({ ...line, options }), tool, args, options);
}

/** Makes the call, asks the person if it needs a confirmation, and prints the reply. */
export function callOnce(settings: Settings, tool: string, args: Json, options: Options): Promise<ExitCode> {
  return withSite(settings, options, async (callTool, signal) => {
    let outcome = await callTool(tool, args);
    const canAsk = canAskPerson();
    if (outcome.state === 'pending' && canAsk && (await personAgrees(outcome.question, signal))) {
      outcome = await callTool(tool, { ...args, confirm_token: outcome.token });
    }
    if (outcome.state === 'pending') {
      // The token ends with this process, so it is of no use to the reader.
      if (wantsJson(options)) printJson({ ...outcome.reply, confirmToken: undefined, expiresAt: undefined });
      else if (!canAsk) process.stdout.write(`${paintDiff(outcome.question.trimEnd())}\n`);
      process.stderr.write('Not confirmed, so nothing was changed. --yes agrees in advance.\n');
      return EXIT.unconfirmed;
    }
    const reply: Json = { ...outcome.reply };
    if ('image' in outcome) reply['image'] = saveImage(outcome.image, options.image);
    await printReply(reply, options);
    return reply['ok'] === false || reply['failing'] === true ? EXIT.failed : EXIT.ok;
  });
}
