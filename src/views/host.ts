import { App, applyDocumentTheme, applyHostStyleVariables } from '@modelcontextprotocol/ext-apps';
import { VIEW_DATA } from '../actions/views.js';
import manifest from '../../package.json' with { type: 'json' };

/** Connects a view to the client that shows it. `show` gets the data of the tool's `ViewResult`. */
export async function connectToHost<Data>(show: (data: Data | undefined, app: App) => void): Promise<App> {
  const app = new App({ name: 'sitewright', version: manifest.version });
  const restyle = (): void => {
    const { theme, styles } = app.getHostContext() ?? {};
    if (theme) applyDocumentTheme(theme);
    if (styles?.variables) applyHostStyleVariables(styles.variables);
  };
  app.ontoolresult = ({ _meta }) => show(_meta?.[VIEW_DATA] as Data | undefined, app);
  app.onhostcontextchanged = restyle;
  await app.connect();
  restyle();
  return app;
}
