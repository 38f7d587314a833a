import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export const isEmpty = (state: any) => !state || Object.keys(state).length === 0;
export const isOn = (flag: any) => Boolean(flag) && flag !== '0' && flag !== 'false';
export const readJson = (file: string, absent: any = {}) =>
  existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : absent;

/** Automad's time stamps count whole seconds. */
export const now = () => new Date().toISOString().replace(/\.\d+Z$/, '+00:00');

/** A value as PHP prints it. Blocks print as nothing. */
export const asText = (value: any) =>
  value === true ? '1' : ['string', 'number'].includes(typeof value) ? String(value) : '';

/** Automad trims texts, by PHP's idea of white space, and keeps no empty field. */
export function asStored(fields: object) {
  const trim = (value: any) =>
    typeof value === 'string' ? value.replace(/^[ \t-\v\r]+|[ \t-\v\r]+$/g, '') : value;
  const kept = Object.entries(fields)
    .map(([name, value]) => [name, trim(value)])
    .filter(([name, value]) => name !== ':publicationState' && value !== '' && value?.blocks?.length !== 0);
  return Object.fromEntries(kept);
}

const editable = (state: object = {}) =>
  JSON.stringify(
    Object.entries(state)
      .filter(([name]) => !name.startsWith(':'))
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );

/** One data file, with Automad's rules for drafts. */
export class DataFile {
  constructor(readonly file: string) {}

  get raw() {
    return readJson(this.file);
  }

  /** What an editor sees. */
  get current() {
    const { draft } = this.raw;
    return isEmpty(draft) ? this.published : { ...draft, ':publicationState': 'draft' };
  }

  /** What a visitor sees. */
  get published() {
    const { published } = this.raw;
    return published && { ...published, ':publicationState': 'published' };
  }

  /** Replaces the versions that are given. A draft that says what is published is dropped. */
  save(versions: { draft?: object; published?: object }) {
    const file = this.raw;
    for (const [name, fields] of Object.entries(versions)) {
      const stored = asStored(fields);
      file[name] = isEmpty(stored) ? [] : stored;
    }
    if (editable(file.draft) === editable(file.published)) file.draft = [];
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(this.file, JSON.stringify(file));
  }

  saveDraft(draft: object) {
    this.save({ draft });
  }

  publish() {
    this.save({ draft: {}, published: { ...this.current, ':lastPublished': now() } });
  }
}
