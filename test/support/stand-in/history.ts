import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { serialize, unserialize } from 'php-serialize';

export interface Save {
  time: string;
  data: any;
}

const phpObject = (name: string, members: string) => {
  const className = `Automad\\Models\\History\\${name}`;
  return `O:${className.length}:"${className}"${members.slice(1)}`;
};

export const hashOfSave = (data: object) => createHash('sha1').update(serialize(data)).digest('hex');

/** The `.history` of a page that was saved at these times, as real Automad reads it. */
export function historyFile(saves: Save[]) {
  const byHash = new Map(saves.map(({ data, time }) => [hashOfSave(data), { data, time }]));
  const revisions = [...byHash].map(
    ([hash, save]) => serialize(hash) + phpObject('Revision', serialize({ ...save, hash })),
  );
  const daily = serialize(
    Object.fromEntries([...byHash].map(([hash, { time }]) => [time.slice(0, 10), hash])),
  );
  return deflateSync(
    phpObject(
      'History',
      `a:2:{s:5:"daily";${daily}s:9:"revisions";a:${byHash.size}:{${revisions.join('')}}}`,
    ),
  );
}

export const keepSaves = (folder: string, saves: Save[]) =>
  writeFileSync(join(folder, '.history'), historyFile(saves));

export function savesIn(folder: string): (Save & { hash: string })[] {
  const file = join(folder, '.history');
  return existsSync(file)
    ? Object.values(unserialize(inflateSync(readFileSync(file)), {}, { strict: false }).revisions)
    : [];
}
