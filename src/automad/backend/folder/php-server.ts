import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { ToolError } from '../../../common/errors.js';
import { type HttpReply, request } from '../../../common/http.js';
import { endProcessTree, startProcess } from '../../../workspace/child-process.js';

const PATIENCE_MS = 60_000;
const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy', 'HTTPS_PROXY', 'ALL_PROXY'];
/** A template is PHP. These would let it reach other hosts past the proxy, or start programs that can. */
const DISABLED_FUNCTIONS = [
  'exec,passthru,shell_exec,system,proc_open,popen,pcntl_exec,mail',
  'fsockopen,pfsockopen,stream_socket_client,socket_create,ftp_connect,ftp_ssl_connect',
].join(',');
const SETTINGS = {
  allow_url_fopen: '0',
  disable_functions: DISABLED_FUNCTIONS,
  // Automad defines its base folder a second time, before it hides warnings.
  display_errors: '0',
  log_errors: '0',
  html_errors: '1',
  max_execution_time: '15',
  memory_limit: '512M',
  'session.auto_start': '0',
  'session.serialize_handler': 'php',
  'opcache.enable_cli': '1',
  'opcache.validate_timestamps': '1',
  'opcache.revalidate_freq': '0',
  'opcache.file_update_protection': '2',
};

/** Ends PHP's own process group once nobody reads its output, which happens when we are killed outright. */
const WATCHDOG = '(trap "" PIPE; while echo; do command -p sleep 1; done; kill -9 0) 2>/dev/null & exec "$@"';
const LAUNCHER = process.platform === 'win32' ? [] : ['/bin/sh', '-c', WATCHDOG, 'sh'];

export interface PhpOptions {
  php: string;
  router: string;
  cwd: string;
  env: Record<string, string>;

  workers: number;
}

/** PHP's own server on loopback. What it sends to other hosts goes to a port of ours, which hangs up. */
export class PhpServer {
  private constructor(
    private readonly child: ChildProcess,
    private readonly port: number,
    private readonly token: string,
  ) {}

  static async start({ php, router, cwd, env, workers }: PhpOptions): Promise<PhpServer> {
    const sink = createServer((socket) => socket.destroy()).unref();
    await once(sink.listen(0, '127.0.0.1'), 'listening');
    const proxy = `http://127.0.0.1:${(sink.address() as AddressInfo).port}`;
    const token = randomBytes(24).toString('hex');
    const flags = Object.entries(SETTINGS).flatMap(([name, value]) => ['-d', `${name}=${value}`]);
    const [program, ...args] = [...LAUNCHER, php, ...flags, '-S', '127.0.0.1:0', router];
    const child = startProcess(program, args, {
      cwd,
      env: {
        ...env,
        ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, proxy])),
        no_proxy: '',
        NO_PROXY: '',
        PREVIEW_TOKEN: token,
        ...(workers > 1 && { PHP_CLI_SERVER_WORKERS: String(workers) }),
      },
    });
    child.stdout?.resume();
    const port = await new Promise<number>((resolve, reject) => {
      let output = '';
      const fail = (): void => {
        sink.close();
        reject(
          new ToolError(
            'UNSUPPORTED',
            `PHP did not start: ${output.trim().slice(-300) || php}. Automad needs PHP 8.2 or newer.`,
          ),
        );
      };
      const listen = (chunk: Buffer): void => {
        output += chunk.toString();
        const started = /127\.0\.0\.1:(\d+)\) started/.exec(output);
        if (!started) return;
        child.stderr?.off('data', listen).resume();
        resolve(Number(started[1]));
      };
      child.once('error', fail).once('close', fail).stderr?.on('data', listen);
    });
    return new PhpServer(child, port, token);
  }

  /** Rejects when PHP crashes or hangs. */
  async get(path: string, headers: Record<string, string>, signal: AbortSignal): Promise<HttpReply> {
    const response = await request(new URL(`http://127.0.0.1:${this.port}${path}`), {
      headers: { ...headers, 'x-preview-token': this.token },
      signal,
      idleMs: PATIENCE_MS,
    });
    // The location stays as written: a relative one refers to the site, not to this port.
    return { status: response.status, location: response.headers.location, text: response.text };
  }

  end(): void {
    endProcessTree(this.child);
  }
}
