import { BaseSequencer, type TestSpecification } from 'vitest/node';

const isSlow = ({ moduleId }: TestSpecification) => Number(moduleId.includes('/test/faults/'));

/** The fault tests take longest. A fresh checkout has no timings to tell that, and would end waiting for them. */
export class SlowFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
