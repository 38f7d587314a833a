import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { isRecord } from '../../common/records.js';
import type { KrateProject } from './project.js';

export const MODES = ['ssg', 'ssr', 'isr', 'streaming'] as const;
export type Mode = (typeof MODES)[number];

export interface BuiltPage {
  route: string;
  source?: string;
  mode: Mode;
  staticOnly?: boolean;
}

export interface Manifest {
  path: string;
  /** When the build wrote it, in milliseconds. */
  time: number;
  pages: BuiltPage[];
  /** The file as it is, but with relative paths. */
  json: Record<string, unknown>;
}

export function canonicalRoute(route: string): string {
  return `/${route.split('/').filter(Boolean).join('/')}`;
}

/** A build made elsewhere, as in a container, names another root. */
function relativeSource(project: KrateProject, source: string, pagesDir: string): string {
  const path = project.withoutRoot(source).replaceAll('\\', '/');
  if (!/^([a-z]:)?\//i.test(path)) return path;
  const starts = [pagesDir, '.krate', 'src'].map((folder) => path.lastIndexOf(`/${folder}/`));
  return path.slice((starts.find((start) => start >= 0) ?? path.lastIndexOf('/')) + 1);
}

function parseManifest(
  project: KrateProject,
  text: string,
  pagesDir: string,
): Record<string, unknown> | undefined {
  try {
    const json: unknown = JSON.parse(text, (key, value: unknown) => {
      if (typeof value !== 'string') return value;
      return key.startsWith('source') ? relativeSource(project, value, pagesDir) : value;
    });
    // A web app manifest from the public folder has the same name.
    return isRecord(json) && 'pages' in json ? json : undefined;
  } catch {
    return undefined; // A build is writing it.
  }
}

function builtPage({ route, source, mode, staticOnly }: Record<string, unknown>): BuiltPage {
  return {
    route: canonicalRoute(String(route)),
    source: typeof source === 'string' && source !== '' ? source : undefined,
    mode: MODES.find((name, number) => mode === name || mode === number) ?? 'ssg',
    staticOnly: staticOnly === true || undefined,
  };
}

const parsed = new WeakMap<KrateProject, { bytes: Buffer; manifest: Manifest }>();

/** The manifest of the last build, from either place that Krate writes it to. It does not prove success. */
export async function readManifest(project: KrateProject): Promise<Manifest | undefined> {
  const { workspace } = project;
  const { outDir, pagesDir } = await project.config();
  for (const name of ['.krate/manifest.json', 'manifest.json']) {
    const path = posix.join(outDir, name);
    const bytes = workspace.permits(path, 'read') && workspace.readIfThere(path);
    if (!bytes) continue;
    const time = statSync(workspace.locate(path, 'read').real).mtimeMs;
    const known = parsed.get(project);
    if (known?.bytes.equals(bytes)) return { ...known.manifest, path, time };
    const json = parseManifest(project, bytes.toString(), pagesDir);
    if (!json) continue;
    const manifest = { path, time, json, pages: [json['pages']].flat().filter(isRecord).map(builtPage) };
    parsed.set(project, { bytes, manifest });
    return manifest;
  }
  return undefined;
}
