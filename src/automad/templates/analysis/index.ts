import type { Workspace } from '../../../workspace/workspace.js';
import { Budget } from './budget.js';
import type { Finding } from './findings.js';
import { type Inventory, inventoryOf, LIST_ROOM } from './inventory.js';
import { type Schema, schemaOf } from './schema.js';
import { scopeOf } from './scope.js';
import type { PlannedFile } from './sources.js';
import { type StyleVariables, styleVariablesOf } from './style-variables.js';
import { Theme } from './theme.js';
import { findProblems, type Validation, validationOf } from './validate.js';

export type { Finding } from './findings.js';
export type { Validation } from './validate.js';

/** Every finding, unbounded. `given` is a theme as a caller names it, here and below. */
export async function validateTheme(
  themes: Workspace,
  given: string,
): Promise<Validation & { theme: string }> {
  const theme = new Theme(themes, given);
  return { theme: theme.key, ...validationOf(await findProblems(theme)) };
}

/** The errors and warnings that `validate` would find in one file once it is written. */
export async function findingsAfterWrite(
  themes: Workspace,
  given: string,
  planned: PlannedFile,
): Promise<Finding[]> {
  const theme = new Theme(themes, given, planned);
  const findings = await findProblems(
    theme,
    theme.ownFiles.filter(({ path }) => path === planned.path),
  );
  return findings.filter(
    ({ severity, path }) => severity !== 'info' && path === theme.relative(planned.path),
  );
}

interface AboutTheme {
  theme: string;
  path: string;
  /** What did not fit the reply. */
  more?: string;
}

export interface ThemeSchema extends AboutTheme, Schema {
  variables?: StyleVariables;
}

export interface ThemeAnalysis extends AboutTheme, Inventory {
  issues?: Finding[];
}

export interface ThemeValidation extends AboutTheme, Inventory, Validation {}

export async function themeSchema(themes: Workspace, given: string, path?: string): Promise<ThemeSchema> {
  const theme = new Theme(themes, given);
  const scope = scopeOf(theme, path);
  const budget = new Budget();
  return {
    theme: theme.key,
    path: theme.folder,
    ...schemaOf(theme, scope, budget),
    variables: await styleVariablesOf(theme, scope, budget),
    more: budget.note(),
  };
}

/** The reply of `analyze` or `validate`: one puts the inventory first, the other the findings. */
export async function themeReport(
  action: 'analyze' | 'validate',
  themes: Workspace,
  given: string,
  path?: string,
): Promise<ThemeAnalysis | ThemeValidation> {
  const theme = new Theme(themes, given);
  const scope = scopeOf(theme, path);
  const { ok, summary, findings } = validationOf(
    (await findProblems(theme)).filter((found) => scope(found.path)),
  );
  const budget = new Budget();
  const problems = findings.filter(({ severity }) => severity !== 'info');
  const verdict =
    action === 'validate'
      ? { ok, summary, findings: budget.list('findings', findings, 8 * LIST_ROOM) ?? [] }
      : { issues: budget.list('issues', problems, 2 * LIST_ROOM) };
  return {
    theme: theme.key,
    ...verdict,
    path: theme.folder,
    ...inventoryOf(theme, scope, budget),
    more: budget.note(),
  };
}
