import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Call } from '../../../common/call.js';
import { ToolError, UncertainError } from '../../../common/errors.js';
import { runProcess } from '../../../workspace/child-process.js';
import { findProgram } from '../../../workspace/find-program.js';
import { textOf } from '../../model/document.js';
import { mailNotSent, type TestMail } from '../mail.js';
import { readConfig } from './installation.js';

const AUTOLOADER = 'automad/src/server/Autoload.php';
const PATIENCE_MS = 40_000;
const REFUSED = 3;
/** Sends as a contact form does. The complaint goes to a file, because a process's output is reported as progress. */
const SCRIPT = `
define('AUTOMAD', true);
define('AUTOMAD_CONSOLE', true);
define('AM_BASE_DIR', strtr(getcwd(), DIRECTORY_SEPARATOR, '/'));
define('AM_BASE_URL', '');
define('AM_SERVER', '');
define('AM_DIR_TMP', getenv('TMPDIR'));
define('AM_DEBUG_ENABLED', false);
try {
  require '${AUTOLOADER}';
  Automad\\Autoload::init();
  Automad\\Core\\Config::init();
  $report = new Automad\\Core\\Messenger();
  $text = 'The mail settings of your Automad site work.';
  if (Automad\\System\\Mail::send(getenv('TEST_MAIL_TO'), 'Test mail', $text, null, $report)) exit(0);
  $complaint = $report->getError();
} catch (Throwable $error) {
  $complaint = $error->getMessage();
}
file_put_contents(AM_DIR_TMP . '/complaint', $complaint);
exit(${REFUSED});`;

async function send(php: string, root: string, to: string, call: Call): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'sitewright-mail-'));
  try {
    const quiet = ['display_errors=0', 'log_errors=0', 'default_socket_timeout=20'].flatMap((ini) => [
      '-d',
      ini,
    ]);
    const { ok, exitCode } = await runProcess(php, [...quiet, '-r', SCRIPT], {
      cwd: root,
      env: { TMPDIR: folder, TEST_MAIL_TO: to },
      call,
      timeoutMs: PATIENCE_MS,
    });
    if (exitCode === REFUSED) {
      const complaint = readFileSync(join(folder, 'complaint'), 'utf8');
      throw mailNotSent(complaint, textOf(readConfig(root)['AM_MAIL_SMTP_USERNAME']));
    }
    if (!ok) throw new UncertainError('PHP crashed or hung. The test mail may have been sent or not.');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Runs the folder's own Automad, so the mailer and the settings are those of the site. */
export function folderTestMail(root: string, to: string | undefined): TestMail {
  const php = findProgram('php');
  if (!php || !existsSync(join(root, AUTOLOADER))) {
    throw new ToolError(
      'UNSUPPORTED',
      'A test mail from a folder needs an Automad install in it, and PHP on the PATH. Or connect to the running site.',
    );
  }
  if (!to) throw new ToolError('VALIDATION', 'A folder has no signed-in account to write to. Pass to.');
  return {
    to,
    caveat: 'It leaves from this machine, so it does not show what the web server may reach.',
    send: (call) => send(php, root, to, call),
  };
}
