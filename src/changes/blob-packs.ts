import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unlessMissing } from '../common/files.js';
import { sha256 } from '../common/hash.js';
import { writeAtomically } from '../workspace/atomic-write.js';

const FORMAT = 1;
const PRIVATE = { mode: 0o600 };

/** NAME.index says where each content lies in NAME.pack. */
interface Index {
  format: number;
  spans: Record<string, [start: number, end: number]>;
}

/** The contents of a large change, stored together: waiting for the disk once for each would take seconds. */
export class BlobPacks {
  private indexes?: Map<string, Index>;
  private readonly packs = new Map<string, Buffer | undefined>();

  constructor(private readonly folder: string) {}

  /** `contents` are by their file name. The index comes last, so a crash leaves none without its pack. */
  add(contents: [name: string, bytes: Buffer][]): void {
    let end = 0;
    const spans = Object.fromEntries(contents.map(([name, { length }]) => [name, [end, (end += length)]]));
    const index = JSON.stringify({ format: FORMAT, spans });
    const path = join(this.folder, sha256(index));
    writeAtomically(`${path}.pack`, Buffer.concat(contents.map(([, bytes]) => bytes)), PRIVATE);
    writeAtomically(`${path}.index`, index, PRIVATE);
    this.indexes = undefined;
  }

  has(name: string): boolean {
    return this.find(name) !== undefined;
  }

  get(name: string): Buffer | undefined {
    const [pack, index] = this.find(name) ?? [];
    if (!pack || !index) return undefined;
    if (!this.packs.has(pack))
      this.packs.set(
        pack,
        unlessMissing(() => readFileSync(join(this.folder, `${pack}.pack`))),
      );
    return this.packs.get(pack)?.subarray(...index.spans[name]!);
  }

  /** The files of the packs that hold any of these contents. */
  filesFor(names: Set<string>): string[] {
    return [...this.all()].flatMap(([pack, { spans }]) =>
      Object.keys(spans).some((name) => names.has(name)) ? [`${pack}.pack`, `${pack}.index`] : [],
    );
  }

  private find(name: string): [string, Index] | undefined {
    return [...this.all()].find(([, { format, spans }]) => format === FORMAT && name in spans);
  }

  private all(): Map<string, Index> {
    const read = (file: string): [string, Index][] =>
      unlessMissing(() => [
        [file.split('.')[0]!, JSON.parse(readFileSync(join(this.folder, file), 'utf8'))],
      ]) ?? [];
    this.indexes ??= new Map(
      (unlessMissing(() => readdirSync(this.folder)) ?? [])
        .filter((file) => file.endsWith('.index'))
        .flatMap(read),
    );
    return this.indexes;
  }
}
