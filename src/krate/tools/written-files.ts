import type { BlobId, Blobs } from '../../changes/blobs.js';
import type { FileStep } from '../../changes/file-steps.js';
import { decodeText, isBinary } from '../../workspace/text-file.js';

interface TextFile {
  path: string;
  text: string;
}

export interface WrittenFile extends TextFile {
  /** The file before the change, at its old path if it is moved. */
  former?: TextFile;
}

function textFile(path: string, id: BlobId | null, blobs: Blobs): TextFile | undefined {
  const bytes = id && blobs.get(id);
  return bytes && !isBinary(bytes) ? { path, text: decodeText(bytes, path) } : undefined;
}

/** A move is a deletion and a creation that has the mode of the deleted file. Its imports may have changed. */
function originOf(step: FileStep, deletions: FileStep[]): FileStep {
  if (step.before || step.mode === undefined) return step;
  if (deletions.length === 1) return deletions[0]!;
  return deletions.find(({ before }) => before === step.after) ?? step;
}

/** The text files that these steps create or replace. */
export function* writtenFiles(steps: FileStep[], blobs: Blobs): Generator<WrittenFile> {
  const deletions = steps.filter(({ after }) => !after);
  for (const step of steps) {
    const file = textFile(step.path, step.after, blobs);
    if (!file) continue;
    const origin = originOf(step, deletions);
    yield { ...file, former: textFile(origin.path, origin.before, blobs) };
  }
}
