import fc from 'fast-check';

// Property tests are repeatable. FUZZ_SEED and FUZZ_RUNS turn them into a longer search.
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 20270102),
  numRuns: Number(process.env.FUZZ_RUNS ?? 100),
});
