import type { ToolOutcome } from '../actions/service.js';
import { LOCAL_CALLER } from '../common/call.js';
import { describeError, ToolError } from '../common/errors.js';
import { EXIT, type ExitCode, type Options } from './command-line.js';
import { openAndRecover, stopSignal } from './open-site.js';
import type { Settings } from './settings.js';
import { asYaml, paint, printable, printJson, wantsJson, withProgress } from './terminal.js';

export type CallTool = (tool: string, args: Record<string, unknown>) => Promise<ToolOutcome>;

/** Opens the site for one command, prints a tool's error if there is one, and closes the site. */
export async function withSite(
  settings: Settings,
  options: Options,
  work: (callTool: CallTool, signal: AbortSignal) => Promise<ExitCode>,
): Promise<ExitCode> {
  const signal = stopSignal();
  const service = await openAndRecover(settings);
  signal.addEventListener('abort', () => service.writes.runner.suspend());
  const callTool: CallTool = (tool, args) =>
    withProgress((progress) =>
      service.callTool(tool, args, { signal, progress, caller: LOCAL_CALLER, agreed: options.yes }),
    );
  return reportingErrors(options, signal, () => work(callTool, signal)).finally(() => service.close());
}

export async function reportingErrors(
  options: Options,
  signal: AbortSignal,
  work: () => Promise<ExitCode>,
): Promise<ExitCode> {
  try {
    return await work();
  } catch (error) {
    const body = describeError(error === signal.reason ? new ToolError('UNKNOWN', 'Cancelled.') : error);
    if (wantsJson(options)) printJson(body);
    else {
      process.stderr.write(`${paint('red', body.code, process.stderr)} ${printable(body.message)}\n`);
      if (body.details) process.stderr.write(await asYaml(body.details));
    }
    return EXIT.failed;
  }
}
