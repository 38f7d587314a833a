import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PageTree } from '../../../src/automad/backend/folder/page-tree.js';
import { hashOf } from '../../../src/common/hash.js';

export const isEmpty = (state: any) => !state || Object.keys(state).length === 0;
export const readJson = (file: string, absent: any = {}) =>
  existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : absent;

/** One data file, with Automad's rules for drafts. */
export class DataFile {
  constructor(readonly file: string) {}

  get raw() {
    return readJson(this.file);
  }

  get current() {
    const { draft, published } = this.raw;
    if (!isEmpty(draft)) return { ...draft, ':publicationState': 'draft' };
    return published && { ...published, ':publicationState': 'published' };
  }

  saveDraft(data: object) {
    const kept = Object.entries(data).filter(
      ([key, value]: any) => key !== ':publicationState' && value !== '' && value?.blocks?.length !== 0,
    );
    const draft = Object.fromEntries(kept);
    const content = (state: object = {}) =>
      hashOf(
        Object.entries(state)
          .filter(([key]) => !key.startsWith(':'))
          .sort(([a], [b]) => a.localeCompare(b)),
      );
    this.put({
      ...this.raw,
      draft: isEmpty(draft) || content(draft) === content(this.raw.published) ? [] : draft,
    });
  }

  publish(changes: object = {}) {
    const { ':publicationState': _state, ...fields } = this.current;
    this.put({ draft: [], published: { ...fields, ...changes, ':lastPublished': new Date().toISOString() } });
  }

  put(json: object) {
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(this.file, JSON.stringify(json));
  }
}

/** A site folder as the stand-in's routes need it. */
export class Disk {
  readonly tree: PageTree;

  constructor(readonly root: string) {
    this.tree = new PageTree(root);
  }

  page(url: string) {
    return url?.startsWith('/') ? this.tree.all().find((node) => node.url === url) : undefined;
  }

  urlOf(path: string) {
    return this.tree.all().find((node) => node.path === path)?.url;
  }

  data(path: string) {
    return new DataFile(join(this.root, 'pages', path, 'data'));
  }

  shared(name: 'data' | 'components') {
    return new DataFile(join(this.root, 'shared', name));
  }

  freePath(parent: string, name: string) {
    let path = `${parent}${name}/`;
    for (let number = 1; existsSync(join(this.root, 'pages', path)); number++)
      path = `${parent}${name}-${number}/`;
    return path;
  }

  /** Moves a page's folder, as Automad does, to the first free name. */
  move(from: string, parent: string, name: string) {
    if (from === `${parent}${name}/`) return from;
    const to = this.freePath(parent, name);
    mkdirSync(join(this.root, 'pages', parent), { recursive: true });
    renameSync(join(this.root, 'pages', from), join(this.root, 'pages', to));
    return to;
  }

  reorder(path: string, change: (names: string[]) => string[]) {
    this.tree.changeOrder(path.endsWith('/') ? path : `${path}/`, change);
  }

  append(path: string) {
    this.reorder(dirname(path), (names) => [...names, basename(path)]);
  }

  remove(path: string) {
    this.reorder(dirname(path), (names) => names.filter((name) => name !== basename(path)));
  }
}
