interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** How a secret reaches the server without being printed. */
interface Secrets {
  reference(variable: string): string;
  advice(variables: string): string;
}

interface Editor {
  name: string;
  file: string;
  secrets: Secrets;
  configuration(launch: Launch, secretVariables: string[]): object;
}

const TYPED_IN: Secrets = { reference: () => '', advice: (variables) => `Then fill in ${variables} there.` };

function fromEnvironment(reference: Secrets['reference']): Secrets {
  return {
    reference,
    advice: (variables) => `Set ${variables} in the environment that the editor starts from.`,
  };
}

export const EDITORS: Editor[] = [
  {
    name: 'claude-desktop',
    file: 'claude_desktop_config.json (Settings > Developer > Edit Config)',
    secrets: TYPED_IN,
    configuration: (sitewright) => ({ mcpServers: { sitewright } }),
  },
  {
    name: 'claude-code',
    file: '.mcp.json in the project',
    secrets: fromEnvironment((variable) => `\${${variable}}`),
    configuration: (launch) => ({ mcpServers: { sitewright: { type: 'stdio', ...launch } } }),
  },
  {
    name: 'cursor',
    file: '.cursor/mcp.json in the project, or ~/.cursor/mcp.json',
    secrets: fromEnvironment((variable) => `\${env:${variable}}`),
    configuration: (sitewright) => ({ mcpServers: { sitewright } }),
  },
  {
    name: 'vscode',
    file: '.vscode/mcp.json in the workspace',
    secrets: {
      reference: (variable) => `\${input:${variable}}`,
      advice: (variables) => `VS Code asks for ${variables} at the first start.`,
    },
    configuration: (launch, secretVariables) => ({
      servers: { sitewright: { type: 'stdio', ...launch } },
      ...(secretVariables.length > 0 && {
        inputs: secretVariables.map((id) => ({ type: 'promptString', id, description: id, password: true })),
      }),
    }),
  },
  {
    name: 'cline',
    file: 'cline_mcp_settings.json (MCP Servers > Configure > Configure MCP Servers)',
    secrets: TYPED_IN,
    configuration: (launch) => ({
      mcpServers: { sitewright: { ...launch, disabled: false, autoApprove: [] } },
    }),
  },
  {
    name: 'zed',
    file: "Zed's settings.json",
    secrets: TYPED_IN,
    configuration: (sitewright) => ({ context_servers: { sitewright } }),
  },
  {
    name: 'opencode',
    file: 'opencode.json in the project',
    secrets: fromEnvironment((variable) => `{env:${variable}}`),
    configuration: ({ command, args, env }) => ({
      mcp: { sitewright: { type: 'local', command: [command, ...args], enabled: true, environment: env } },
    }),
  },
];
