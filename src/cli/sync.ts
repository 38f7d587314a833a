import { existsSync, realpathSync } from 'node:fs';
import { callOnce } from './call.js';
import { type CommandLine, type ExitCode, refuse } from './command-line.js';
import { chosenSettings } from './config-file.js';
import { absolute } from './settings.js';

export function run(line: CommandLine): Promise<ExitCode> {
  const { operands, options } = line;
  const [given] = operands;
  if (!given) refuse("sync needs a site's name or a backup, as in: sitewright sync ~/backups/my-site");
  const settings = chosenSettings(line);
  if (settings.kind === 'krate') refuse('sync is for Automad sites. Keep a Krate project in git.');
  const isPath = !settings.sites?.has(given) && existsSync(absolute(given));
  const from = isPath ? realpathSync(absolute(given)) : given;
  // A person may name any folder.
  if (isPath) settings.mediaPath = from;
  const { url, prefer, stage, 'dry-run': dry_run } = options;
  return callOnce(settings, 'automad_site', { action: 'sync', from, url, prefer, stage, dry_run }, options);
}
