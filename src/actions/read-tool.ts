import type { Action, ActionGroup, Toolkit } from './declare.js';

/** "pages" for automad_pages. */
export function areaOf(tool: { name: string }): string {
  return tool.name.replace(/^[a-z]+_/, '');
}

/** The action as far as it only reads. */
function readingPart<Site>(action: Action<Site>): Action<Site> | undefined {
  if (action.effect === 'read') return action;
  const { withoutArgument, name, description } = action;
  if (!withoutArgument) return undefined;
  const forWriting = [withoutArgument.name, ...(withoutArgument.others ?? [])];
  const input = Object.fromEntries(Object.entries(action.input).filter(([key]) => !forWriting.includes(key)));
  return { name, description, input, effect: 'read', run: (...given) => withoutArgument.run(...given) };
}

/** Clients approve by tool, so the reads of all groups are offered in one tool that can change nothing. */
export function readToolOf<Site>({ readTool, tools }: Toolkit<Site>): ActionGroup<Site> | undefined {
  const actions = tools.flatMap((tool) =>
    ('actions' in tool ? tool.actions : []).flatMap((action) => {
      const read = readingPart(action);
      return read ? [{ ...read, name: `${areaOf(tool)}.${read.name}` }] : [];
    }),
  );
  return readTool && { ...readTool, actions };
}

/** The tools as clients see them: the read tool, and the groups without what it has taken over. */
export function offeredTools<Site>(toolkit: Toolkit<Site>): Toolkit<Site>['tools'] {
  const readTool = readToolOf(toolkit);
  if (!readTool) return toolkit.tools;
  const others = toolkit.tools
    .map((tool) =>
      'actions' in tool ? { ...tool, actions: tool.actions.filter((action) => !readingPart(action)) } : tool,
    )
    .filter((tool) => !('actions' in tool) || tool.actions.length > 0);
  return [readTool, ...others];
}
