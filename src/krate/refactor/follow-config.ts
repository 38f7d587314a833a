import { posix } from 'node:path';
import { ToolError } from '../../common/errors.js';
import { ConfigEditor } from '../config/config-edit.js';
import { collectionsOf, docsFolder } from '../content/collections.js';
import type { ProjectChanges } from '../project/changes.js';
import { configFilesOf, namedPathsIn } from '../project/named-paths.js';
import { below } from '../project/places.js';
import type { Sources } from '../project/sources.js';
import { wayFrom } from '../source/module-resolver.js';
import type { Move } from './moves.js';

/** Runs `edit` on Krate's config as the change has it so far. Throws `failure` when that finds no place to edit. */
export async function editConfig(
  changes: ProjectChanges,
  edit: (editor: ConfigEditor) => boolean,
  failure: string,
  alsoInBases: boolean = false,
): Promise<void> {
  const after = await changes.after();
  const { file, sources, problem } = after.config;
  for (const path of problem ? [] : alsoInBases ? sources : [file]) {
    const text = after.text(path) ?? '';
    const editor = new ConfigEditor(path, text);
    if (edit(editor)) return changes.splice(path, text, [{ start: 0, end: text.length, text: editor.text }]);
  }
  throw new ToolError('UNSUPPORTED', `${file} is read, not run, and ${failure}`);
}

/** The folders that Krate reads, by the keys that set them. */
function foldersOf({ config, project }: Sources): [keys: string[], folder: string | undefined][] {
  const docs = docsFolder(project.workspace, config);
  const collections = collectionsOf(project.workspace, config).filter(({ dir }) => dir !== docs);
  return [
    [['pagesDir'], config.pagesDir],
    [['publicDir'], config.publicDir],
    [['plugins', 'docs', 'contentDir'], docs],
    ...collections.map(({ name, dir }): [string[], string | undefined] => [['content', name, 'dir'], dir]),
  ];
}

/** Makes the paths in the configs follow the moves of a change, and a whole `folder` if one has moved. */
export async function followConfig(changes: ProjectChanges, folder?: Move): Promise<void> {
  const [after, moves] = [await changes.after(), changes.moves()];
  const { before } = changes;
  const moved = (path: string): string | undefined => {
    const rest = folder && below(folder[0], `${path}/`);
    if (rest !== undefined) return posix.join(folder![1], rest).replace(/\/$/, '');
    const file = before.resolver.resolve('config', `./${path}`);
    const ending = file?.slice(path.length);
    const to = file && moves.get(file);
    // A name that stands for a folder's index may as well mean the folder, which stays.
    if (!to || ending?.startsWith('/')) return undefined;
    return ending && to.endsWith(ending) ? to.slice(0, -ending.length) : to;
  };
  for (const origin of configFilesOf(before)) {
    const file = moves.get(origin) ?? origin;
    // The paths of a file that this change has edited are the caller's own.
    if (after.text(file) !== before.text(origin)) continue;
    const splices = namedPathsIn(before, origin).flatMap((named) => {
      const { value, base, path, glob, keys } = named;
      const newBase = keys[1] === 'paths' ? (moved(base) ?? base) : base;
      const start = newBase === posix.dirname(origin) ? posix.dirname(file) : newBase;
      const target = moved(path) ?? path;
      if (posix.join(start, value.slice(0, value.length - glob.length)) === target) return [];
      const way = wayFrom(start, target);
      return { ...named, text: (value.startsWith('.') ? way : way.replace(/^\.\//, '')) + glob };
    });
    changes.splice(file, before.text(origin)!, splices);
  }
  if (!folder || before.config.problem) return;

  // A folder that Krate finds by default has no path to rewrite.
  const current = new Map(foldersOf(await changes.after()).map(([keys, path]) => [keys.join('.'), path]));
  for (const [keys, path] of foldersOf(before)) {
    const wanted = path && [...moves.keys()].some((from) => below(path, from)) && moved(path);
    if (!wanted || current.get(keys.join('.')) === wanted) continue;
    const failure = `${keys.join('.')} cannot be set in it. Set it to "${path}" with edit_file, then repeat this call.`;
    await editConfig(changes, (editor) => editor.add(keys, wanted), failure);
  }
}
