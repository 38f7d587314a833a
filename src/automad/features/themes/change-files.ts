import { extname } from 'node:path';
import { clipDiff, unifiedDiff } from '../../../changes/diff.js';
import { FileChanges } from '../../../changes/file-steps.js';
import type { AtomicPlan, Planning } from '../../../changes/plan.js';
import { bytesIn } from '../../../common/content.js';
import { describeError, ToolError } from '../../../common/errors.js';
import { type Edit, findAndReplace } from '../../../common/find-replace.js';
import { REPLY_CHARACTERS } from '../../../common/paging.js';
import { passParseGate } from '../../../workspace/parse-gate.js';
import { decodeText, encodeLike, isBinary } from '../../../workspace/text-file.js';
import type { Workspace } from '../../../workspace/workspace.js';
import { refuseTemplateInUse, refuseThemeInUse } from '../../steps/served-site.js';
import type { AutomadSite } from '../../steps/site.js';
import type { ThemeFileStep } from '../../steps/theme-file-step.js';
import { findingsAfterWrite } from '../../templates/analysis/index.js';
import { listOf } from '../../templates/analysis/manifest-checks.js';
import { type SourceFile, Sources } from '../../templates/analysis/sources.js';
import { checkTemplateSyntax, checkThemeManifest } from '../../templates/syntax/syntax-check.js';
import { existingFile, LIBRARIES, MANIFEST, type ThemePath, themePath } from '../../templates/theme-path.js';
import { readFromMediaFolder } from '../media/upload-source.js';
import { isBinaryType, refuseTextAsAsset, requireSameAssetType } from './asset-types.js';

const CHECKS = [checkTemplateSyntax, checkThemeManifest];
const MISTAKES_SHOWN = 3;

export interface FileArguments {
  theme: string;
  path: string;
}

export interface FilePreview {
  warning?: string;
}

export interface FileReply extends FilePreview {
  ok: true;
  note?: string;
}

export interface Written {
  relPath: string;
  size?: number;
  replaced?: number;
  photo?: string;
}

export interface Deleted {
  deleted: string;
}

export interface Moved {
  relPath: string;
  from: string;
}

type FilePlan<Facts> = AtomicPlan<ThemeFileStep, FileReply & Facts, FilePreview>;

function filePlan<Facts extends object>(
  verb: string,
  { path }: ThemePath,
  steps: ThemeFileStep[],
  warnings: string[],
  facts: Facts,
): FilePlan<Facts> {
  const warning = warnings.join(' ') || undefined;
  return {
    summary: `${verb} ${path}`,
    target: path,
    preview: { warning },
    steps,
    reply: (done) => ({ ok: true, ...facts, warning, note: done.at(-1)?.note }),
  };
}

/** Mistakes that parse. They do not stop a write, because the next one may add the include or snippet. */
async function mistakesIn(
  themes: Workspace,
  { key, path, relPath }: ThemePath,
  text: string,
): Promise<string[]> {
  if (!path.endsWith('.php') || relPath.split('/').some((name) => LIBRARIES.has(name))) return [];
  try {
    const findings = await findingsAfterWrite(themes, key, { path, bytes: Buffer.from(text) });
    const shown = findings
      .slice(0, MISTAKES_SHOWN)
      .map(({ line = 1, message, fix }) => `Line ${line}: ${message} ${fix}`);
    return findings.length > shown.length ? [...shown, 'validate lists more.'] : shown;
  } catch (error) {
    if (error instanceof ToolError) return []; // A theme that is too large to analyse can still be edited.
    throw error;
  }
}

async function planText(
  site: AutomadSite,
  verb: string,
  file: ThemePath,
  text: string,
  { blobs }: Planning,
  replaced?: number,
): Promise<FilePlan<Written>> {
  refuseTextAsAsset(file.relPath, text);
  const changes = new FileChanges(site.themes, blobs, CHECKS);
  await changes.write(file.path, text);
  // Automad ignores a manifest that starts with a byte order mark, so a sound one loses the mark.
  if (MANIFEST.test(file.relPath) && (await checkThemeManifest(file.path, text)).length === 0) {
    const marked = changes.current(file.path)?.toString() ?? '';
    changes.writeBytes(file.path, Buffer.from(marked.replace(/^\uFEFF/, '')));
  }
  const size = changes.current(file.path)?.length;
  const warnings = changes.warnings.length > 0 ? changes.warnings : await mistakesIn(site.themes, file, text);
  return filePlan(verb, file, changes.steps, warnings, { relPath: file.relPath, size, replaced });
}

/** Photos lose their location as uploads do, but keep their size, on which a stylesheet may rely. */
async function planCopy(
  site: AutomadSite,
  file: ThemePath,
  source: string,
  planning: Planning,
): Promise<FilePlan<Written>> {
  const { path, relPath } = file;
  const original = bytesIn(readFromMediaFolder(site, source, (name) => requireSameAssetType(name, relPath)));
  if (!isBinaryType(relPath)) return planText(site, 'Write', file, decodeText(original, source), planning);
  const { preparePhoto } = await import('../../../photos/prepare.js');
  const { bytes, photo } = await preparePhoto(relPath, original, { keepSize: true });
  const changes = new FileChanges(site.themes, planning.blobs);
  changes.writeBytes(path, bytes);
  return filePlan('Write', file, changes.steps, [], { relPath, size: bytes.length, photo });
}

export function planWrite(
  site: AutomadSite,
  { content, source, ...args }: FileArguments & { content?: string; source?: string },
  planning: Planning,
): Promise<FilePlan<Written>> {
  const file = themePath(site.themes, args.theme, args.path, 'write');
  if (source !== undefined && !content) return planCopy(site, file, source, planning);
  if (source === undefined && content !== undefined) return planText(site, 'Write', file, content, planning);
  throw new ToolError('VALIDATION', 'write takes either content, or source for an image or a font.');
}

export function planEdit(
  site: AutomadSite,
  args: FileArguments,
  edit: Edit,
  planning: Planning,
): Promise<FilePlan<Written>> {
  const file = existingFile(site.themes, args.theme, args.path, 'write');
  const before = decodeText(site.themes.read(file.path), file.path);
  const { text, count } = findAndReplace(before, edit, file.relPath, 'replace_all');
  return planText(site, 'Edit', file, text, planning, count);
}

export interface FileDiff {
  path: string;
  changed: boolean;
  added: number;
  removed: number;
  diff: string;
  warning?: string;
}

/** What `write` would do with this content, and why it would refuse it. */
export async function diffFile(themes: Workspace, args: FileArguments, content: string): Promise<FileDiff> {
  const file = themePath(themes, args.theme, args.path, 'read');
  const { path, relPath } = file;
  refuseTextAsAsset(relPath, content);
  const original = themes.readIfThere(path);
  const before = original && decodeText(original, path);
  const after = decodeText(encodeLike(original, content), path);
  const { diff, added, removed } = unifiedDiff(relPath, before, after);
  const warning = await passParseGate(path, before, after, CHECKS).catch(
    (error: unknown) => describeError(error).message,
  );
  return {
    path: relPath,
    changed: diff !== '',
    added,
    removed,
    diff: clipDiff(diff, REPLY_CHARACTERS),
    warning: warning ?? ((await mistakesIn(themes, file, after)).join(' ') || undefined),
  };
}

/** Automad renders a missing include as nothing, and a page without its stylesheet, without a word. */
function includeWarnings(themes: Workspace, { key, path, relPath }: ThemePath): string[] {
  const sources = new Sources(themes);
  const includes = (file: SourceFile | undefined): boolean =>
    file !== undefined &&
    (file.scanIncludes().has(path) || (!path.endsWith('.php') && file.text.includes(`/${relPath}`)));
  const includers = themes
    .list({ dir: key, skip: LIBRARIES })
    .filter((other) => other.path.endsWith('.php') && includes(sources.file(other.path)))
    .map((other) => other.path.slice(key.length + 1));
  return includers.length > 0 ? [`${relPath} is still included by ${listOf(includers)}.`] : [];
}

/** Without its theme.json, a folder is no theme to the dashboard, which then shows none of its fields. */
function refuseFileInUse(site: AutomadSite, { key, path, relPath }: ThemePath): Promise<void> {
  return relPath === 'theme.json' ? refuseThemeInUse(site, key) : refuseTemplateInUse(site, path);
}

export async function planDeleteFile(
  site: AutomadSite,
  args: FileArguments,
  { blobs }: Planning,
): Promise<FilePlan<Deleted>> {
  const file = existingFile(site.themes, args.theme, args.path, 'write');
  const changes = new FileChanges(site.themes, blobs);
  changes.delete(file.path);
  await refuseFileInUse(site, file);
  return filePlan('Delete', file, changes.steps, includeWarnings(site.themes, file), {
    deleted: file.relPath,
  });
}

/** A new name can make a file a template or a manifest. One that is broken already may move within its kind. */
async function passGateAs(from: string, to: string, bytes: Buffer): Promise<void> {
  if (isBinary(bytes)) return;
  const text = decodeText(bytes, from);
  if (extname(from) !== extname(to)) refuseTextAsAsset(to, text);
  const wasBroken = extname(from) === extname(to) && (await passParseGate(from, text, text, CHECKS));
  if (!wasBroken) await passParseGate(to, undefined, text, CHECKS);
}

export async function planMoveFile(
  site: AutomadSite,
  args: FileArguments,
  to: string,
  { blobs }: Planning,
): Promise<FilePlan<Moved>> {
  const source = existingFile(site.themes, args.theme, args.path, 'write');
  const target = themePath(site.themes, args.theme, to, 'write');
  const changes = new FileChanges(site.themes, blobs);
  changes.move(source.path, target.path);
  await passGateAs(source.path, target.path, site.themes.read(source.path));
  await refuseFileInUse(site, source);
  const steps = changes.steps.map((step): ThemeFileStep => ({
    ...step,
    half: step.after ? 'first' : 'second',
  }));
  const moved: Moved = { relPath: target.relPath, from: source.relPath };
  const plan = filePlan('Move', source, steps, includeWarnings(site.themes, source), moved);
  return {
    ...plan,
    summary: `${plan.summary} to ${target.relPath}`,
    diff: `rename from ${source.path}\nrename to ${target.path}\n`,
  };
}
