import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DataFile } from './data-file.js';
import { PageTree } from './page-tree.js';
import { folderSlug, freeSuffix } from './slug.js';

/** A site folder as the stand-in's routes need it. */
export class Disk {
  readonly tree: PageTree;

  constructor(
    readonly root: string,
    readonly beta: number,
  ) {
    this.tree = new PageTree(root, beta);
  }

  page(url: string) {
    return url?.startsWith('/') ? this.tree.find('url', url) : undefined;
  }

  urlOf(path: string) {
    return this.tree.find('path', path)?.url;
  }

  data(path: string) {
    return new DataFile(join(this.root, 'pages', path, 'data'));
  }

  shared(name: 'data' | 'components') {
    return new DataFile(join(this.root, 'shared', name));
  }

  /** What must follow a folder's path, given without its last slash, to make it a new one. */
  freeSuffix(path: string) {
    return freeSuffix((suffix) => existsSync(this.tree.folderOf(path + suffix)));
  }

  /** Moves a page's folder, as Automad does, to the first free slug of `name`. */
  move(from: string, parent: string, name: string) {
    const wanted = parent + folderSlug(name);
    if (from === `${wanted}/`) return from;
    const to = `${wanted}${this.freeSuffix(wanted)}/`;
    mkdirSync(this.tree.folderOf(parent), { recursive: true });
    renameSync(this.tree.folderOf(from), this.tree.folderOf(to));
    return to;
  }

  append(path: string) {
    this.tree.changeOrder(dirname(path), (names) => [...names, basename(path)]);
  }

  remove(path: string) {
    this.tree.changeOrder(dirname(path), (names) => names.filter((name) => name !== basename(path)));
  }
}
