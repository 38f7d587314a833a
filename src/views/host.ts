import { App, applyDocumentTheme, applyHostStyleVariables } from '@modelcontextprotocol/ext-apps';
import manifest from '../../package.json' with { type: 'json' };
import { VIEW_DATA } from '../actions/views.js';

type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

/** The keys of a reply that tell how a call went. */
export interface Reply {
  code?: string;
  message?: string;
  state?: string;
  change_id?: string;
}

const app = new App({ name: 'sitewright', version: manifest.version });
/** The arguments of the view's own tool call that say which site and stage it is about. */
let scope: Record<string, unknown> = {};

function replyOf({ content: [first] }: ToolResult): Reply {
  const text = first?.type === 'text' ? first.text : '';
  // The server always sends JSON, so anything else is the client's own refusal.
  return text.startsWith('{') ? JSON.parse(text) : { code: 'UNKNOWN', message: text };
}

async function finalResult(result: ToolResult): Promise<ToolResult> {
  const { state, change_id } = replyOf(result);
  if (state !== 'running') return result;
  const wait = { ...scope, action: 'site.wait', change_id };
  return finalResult(await app.callServerTool({ name: 'automad_read', arguments: wait }));
}

/** The reply or the error of a call, also of one that answers "running" at first. */
export async function callTool(name: string, args: object): Promise<Reply> {
  return replyOf(await finalResult(await app.callServerTool({ name, arguments: { ...scope, ...args } })));
}

/** The data for a view that a further call gives. */
export async function viewDataOf<Data>(name: string, args: object): Promise<Data | undefined> {
  const { _meta } = await finalResult(await app.callServerTool({ name, arguments: { ...scope, ...args } }));
  return _meta?.[VIEW_DATA] as Data | undefined;
}

/** Connects a view to the client that shows it. `show` gets the data of the tool's `ViewResult`. */
export async function connectToHost<Data>(show: (data: Data | undefined, app: App) => void): Promise<App> {
  const restyle = (): void => {
    const { theme, styles } = app.getHostContext() ?? {};
    if (theme) applyDocumentTheme(theme);
    if (styles?.variables) applyHostStyleVariables(styles.variables);
  };
  app.ontoolinput = ({ arguments: { site, stage } = {} }) => (scope = { site, stage });
  app.ontoolresult = (result) =>
    void finalResult(result).then(
      ({ _meta }) => show(_meta?.[VIEW_DATA] as Data | undefined, app),
      () => show(undefined, app),
    );
  app.onhostcontextchanged = restyle;
  await app.connect();
  restyle();
  return app;
}
