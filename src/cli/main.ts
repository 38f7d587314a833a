import { describeError } from '../common/errors.js';
import { VERSION } from '../common/package.js';
import {
  type CommandLine,
  type CommandName,
  EXIT,
  type ExitCode,
  HELP,
  readCommandLine,
  UsageError,
} from './command-line.js';

/** Each command loads its own code alone. */
const LOADERS: Record<CommandName, () => Promise<{ run(line: CommandLine): ExitCode | Promise<ExitCode> }>> =
  {
    mcp: () => import('./serve.js'),
    call: () => import('./call.js'),
    backup: () => import('./backup.js'),
    sync: () => import('./sync.js'),
    check: () => import('./check.js'),
    import: () => import('./import.js'),
    doctor: () => import('./doctor.js'),
    setup: () => import('./setup.js'),
  };

async function main(): Promise<ExitCode> {
  try {
    const line = readCommandLine(process.argv.slice(2));
    if (!line.options.help && !line.options.version) return await (await LOADERS[line.command]()).run(line);
    process.stdout.write(line.options.help ? HELP : `${VERSION}\n`);
    return EXIT.ok;
  } catch (error) {
    process.stderr.write(`sitewright: ${describeError(error).message}\n`);
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

// A reader that has seen enough, as `head` does, is no failure.
process.stdout.on('error', () => {});
const exitCode = await main();
// Exiting at once would cut off what a slow reader has yet to take.
process.stdout.write('', () => process.exit(exitCode));
