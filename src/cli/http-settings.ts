import { keepSecret } from '../common/secrets.js';
import type { HttpSettings } from '../mcp/http.js';
import { type Options, refuse } from './command-line.js';
import { text } from './environment.js';

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];
const SHORTEST_SHARED_TOKEN = 16;
const MAKE_A_TOKEN = `Make one with: node -p "crypto.randomUUID()"`;

function listIn(list: string = ''): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

/** The name as a Host header holds it, whether it was given bare, with a port or as a URL. */
function hostName(given: string, option: string): string {
  const bare = given.replace(/^https?:\/\//i, '');
  const url = [`http://${bare}`, `http://[${bare}]`].find((candidate) => URL.canParse(candidate));
  if (!url || bare.includes('*')) refuse(`${option} has "${given}", which is not a host name or address.`);
  return new URL(url).hostname;
}

export function readHttpSettings(env: NodeJS.ProcessEnv, options: Options): HttpSettings {
  const { http = '', host = '127.0.0.1' } = options;
  if (!/^\d+$/.test(http) || Number(http) > 65535) refuse(`--http is "${http}". Give a port, such as 8765.`);

  const named = listIn(options['allowed-hosts']).map((name) => hostName(name, '--allowed-hosts'));
  if (named.length === 0 && !LOOPBACK_HOSTS.includes(hostName(host, '--host'))) {
    refuse(`--host ${host} lets other machines in. Name the hosts that they will use with --allowed-hosts.`);
  }

  const tokens = listIn(text(env, 'SITEWRIGHT_HTTP_TOKEN'));
  if (tokens.length === 0) {
    refuse(`SITEWRIGHT_HTTP_TOKEN is missing. --http needs a token for each person. ${MAKE_A_TOKEN}`);
  }
  if (named.length > 0 && tokens.some((token) => token.length < SHORTEST_SHARED_TOKEN)) {
    refuse(
      `SITEWRIGHT_HTTP_TOKEN needs ${SHORTEST_SHARED_TOKEN} characters a token when other machines can connect. ${MAKE_A_TOKEN}`,
    );
  }
  if (tokens.some((token) => /[^!-~]/.test(token))) {
    refuse(`SITEWRIGHT_HTTP_TOKEN must be ASCII, because it travels in a header. ${MAKE_A_TOKEN}`);
  }
  tokens.forEach(keepSecret);
  return {
    host: host.replace(/^\[|\]$/g, ''),
    port: Number(http),
    tokens,
    allowedHosts: [...LOOPBACK_HOSTS, ...named],
  };
}
