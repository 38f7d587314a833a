import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../../common/call.js';
import { findProgram } from '../../../workspace/find-program.js';
import { extensionOf } from '../../model/media-files.js';
import type { Renderer, Version, View } from '../rendering.js';
import { Preview, previewOrigin } from './preview.js';

export function canRender(root: string): boolean {
  return existsSync(join(root, 'automad/init.php')) && findProgram('php') !== undefined;
}

export class FolderRenderer implements Renderer {
  private preview?: Preview;

  /** `linkedInto` are the folders outside `root` that PHP may read. */
  constructor(
    private readonly root: string,
    private readonly linkedInto: string[] = [],
  ) {}

  async base(): Promise<string> {
    return previewOrigin(this.root);
  }

  async open(version: Version, call: Call): Promise<View> {
    return (this.preview ??= new Preview(this.root, this.linkedInto)).open(version, call);
  }

  async serves(path: string): Promise<boolean> {
    return (
      !/(^|[\\/])\.\.([\\/]|$)/.test(path) &&
      existsSync(join(this.root, path, extensionOf(path) ? '' : 'index.html'))
    );
  }

  async close(): Promise<void> {
    await this.preview?.close();
  }
}
