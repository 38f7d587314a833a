import { stringify } from 'smol-toml';

/** One server, as every client wants to know it. */
export interface Entry {
  name: string;
  launch: { command: string; args: string[]; env?: Record<string, string> };
  /** The names of the secret settings. */
  secrets: string[];
}

/** How a secret reaches the server without being printed. */
interface Secrets {
  /** What `env` holds in its place. Undefined keeps it out of `env`. */
  reference(variable: string, entry: string): string | undefined;
  advice(variables: string): string;
}

interface Editor {
  name: string;
  file: string;
  secrets: Secrets;
  configuration(entry: Entry): object;
  /** By default, JSON. */
  format?(configuration: object): string;
}

const TYPED_IN: Secrets = { reference: () => '', advice: (variables) => `Then fill in ${variables} there.` };

function fromEnvironment(reference: Secrets['reference']): Secrets {
  return {
    reference,
    advice: (variables) =>
      `Set ${variables} in the environment that the client starts from. A second running site needs other variables, or its values written in.`,
  };
}

/** VS Code keeps an answer under its id, so a shared id would give one site the password of another. */
function inputId(variable: string, entry: string): string {
  return `${entry}-${variable}`;
}

const mcpServers: Editor['configuration'] = ({ name, launch }) => ({ mcpServers: { [name]: launch } });

export const EDITORS: Editor[] = [
  {
    name: 'claude-desktop',
    file: 'claude_desktop_config.json (Settings > Developer > Edit Config)',
    secrets: TYPED_IN,
    configuration: mcpServers,
  },
  {
    name: 'claude-code',
    file: '.mcp.json in the project',
    secrets: fromEnvironment((variable) => `\${${variable}}`),
    configuration: ({ name, launch }) => ({ mcpServers: { [name]: { type: 'stdio', ...launch } } }),
  },
  {
    name: 'codex',
    file: '~/.codex/config.toml',
    secrets: fromEnvironment(() => undefined),
    configuration: ({ name, launch, secrets }) => ({
      mcp_servers: { [name]: { ...launch, ...(secrets.length > 0 && { env_vars: secrets }) } },
    }),
    format: stringify,
  },
  {
    name: 'gemini',
    file: '~/.gemini/settings.json',
    secrets: fromEnvironment((variable) => `$${variable}`),
    configuration: mcpServers,
  },
  {
    name: 'cursor',
    file: '.cursor/mcp.json in the project, or ~/.cursor/mcp.json',
    secrets: fromEnvironment((variable) => `\${env:${variable}}`),
    configuration: mcpServers,
  },
  {
    name: 'vscode',
    file: '.vscode/mcp.json in the workspace',
    secrets: {
      reference: (variable, entry) => `\${input:${inputId(variable, entry)}}`,
      advice: (variables) => `VS Code asks for ${variables} at the first start.`,
    },
    configuration: ({ name, launch, secrets }) => ({
      servers: { [name]: { type: 'stdio', ...launch } },
      ...(secrets.length > 0 && {
        inputs: secrets.map((variable) => ({
          type: 'promptString',
          id: inputId(variable, name),
          description: `${variable} for ${name}`,
          password: true,
        })),
      }),
    }),
  },
  {
    name: 'cline',
    file: 'cline_mcp_settings.json (MCP Servers > Configure > Configure MCP Servers)',
    secrets: TYPED_IN,
    configuration: ({ name, launch }) => ({
      mcpServers: { [name]: { ...launch, disabled: false, autoApprove: [] } },
    }),
  },
  {
    name: 'zed',
    file: "Zed's settings.json",
    secrets: TYPED_IN,
    configuration: ({ name, launch }) => ({ context_servers: { [name]: launch } }),
  },
  {
    name: 'opencode',
    file: 'opencode.json in the project',
    secrets: fromEnvironment((variable) => `{env:${variable}}`),
    configuration: ({ name, launch: { command, args, env } }) => ({
      mcp: { [name]: { type: 'local', command: [command, ...args], enabled: true, environment: env } },
    }),
  },
];
