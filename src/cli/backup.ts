import { backUp } from '../automad/features/backup/backup.js';
import { openSite } from '../automad/tools/service.js';
import { realPathOf } from '../workspace/workspace.js';
import { printReply } from './call.js';
import { type CommandLine, EXIT, type ExitCode, refuse } from './command-line.js';
import { chosenSettings } from './config-file.js';
import { reportingErrors } from './one-shot.js';
import { stopSignal } from './open-site.js';
import { absolute } from './settings.js';
import { withProgress } from './terminal.js';

/** It goes past the write path, since it changes no site: no write mode stops it, and it finishes no change. */
export function run(line: CommandLine): Promise<ExitCode> {
  const [path] = line.operands;
  if (!path) refuse('backup needs a folder, as in: sitewright backup ~/backups/my-site');
  const settings = chosenSettings(line);
  if (settings.kind === 'krate') refuse('backup is for Automad sites. Keep a Krate project in git.');
  const signal = stopSignal();
  return reportingErrors(line.options, signal, async () => {
    const site = openSite(settings);
    const reply = await withProgress((progress) =>
      backUp(site, realPathOf(absolute(path)), { signal, progress }),
    );
    await printReply({ ...reply }, line.options);
    return EXIT.ok;
  });
}
