import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { callOnce } from './call.js';
import { type CommandLine, type ExitCode, refuse } from './command-line.js';
import { chosenSettings } from './config-file.js';
import { absolute } from './settings.js';

/** A generator keeps its images and its settings beside these. */
const CONTENT_FOLDER = /([\\/]src)?[\\/](content|_posts)([\\/][^\\/]+){0,3}$/;

function existing(given: string): string {
  return existsSync(absolute(given))
    ? realpathSync(absolute(given))
    : refuse(`There is nothing at ${given}.`);
}

/** The folder that the import may read: that of the old site, or the deepest one that holds the media too. */
function reachOf(path: string, media: string = path): string {
  let folder = (statSync(path).isDirectory() ? path : dirname(path)).replace(CONTENT_FOLDER, '') || path;
  while (/^\.\.|^[a-z]:/i.test(relative(folder, media)) && dirname(folder) !== folder)
    folder = dirname(folder);
  return folder;
}

export function run(line: CommandLine): Promise<ExitCode> {
  const { operands, options } = line;
  if (!operands[0])
    refuse('import needs a WordPress export or a Markdown folder, as in: sitewright import export.xml');
  const [path, media] = [existing(operands[0]), options.media && existing(options.media)];
  // A person may name any folder.
  const settings = { ...chosenSettings(line), mediaPath: reachOf(path, media) };
  const { to, stage, 'dry-run': dry_run, 'no-redirect': noRedirect } = options;
  const shared = { path, media_path: media, redirect: noRedirect ? false : undefined };
  if (settings.kind !== 'krate')
    return callOnce(
      settings,
      'automad_site',
      { action: 'import', ...shared, target_url: to, stage, dry_run },
      options,
    );
  if (!to || stage) refuse('A Krate project needs --to COLLECTION, and has no stages.');
  return callOnce(settings, 'import_content', { ...shared, collection: to, apply: !dry_run }, options);
}
