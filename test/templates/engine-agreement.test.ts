import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { literalOf, variablesOf } from '../../src/automad/templates/syntax/nodes.js';
import { parseTemplate } from '../../src/automad/templates/syntax/parse.js';
import { newestInstall, type RunningAutomad } from '../support/real-automad.js';
import { writeFiles } from '../support/scratch.js';
import { construct, mistyped, template, variable } from './arbitraries.js';
import { serveSite, themeFiles } from './support.js';

/** Runs each case through Automad's own engine. "probe" prints how many options reach it. */
const PROBE = `<?php
func('probe', fn ($options) => '[' . count($options) . ' options]');
$outputs = [];
foreach (json_decode(file_get_contents(__DIR__ . '/cases.json')) as $case) {
	file_put_contents(__DIR__ . '/case.txt', $case);
	try { $outputs[] = inc(__DIR__ . '/case.txt', $Automad); } catch (Throwable) { $outputs[] = null; }
}
exit(json_encode($outputs, JSON_INVALID_UTF8_SUBSTITUTE));`;

const CASES = 3 * fc.readConfigureGlobal().numRuns!;
const LEAK = /<@|@\{/;

/** A delimiter in a string argument is printed because the author asked for it. */
const quotesDelimiter = (source: string) =>
  parseTemplate(source)
    .nodes.flatMap(variablesOf)
    .flatMap(({ pipes }) => pipes.flatMap(({ values }) => values))
    .some((value) => /<@/.test(value.text) || LEAK.test(literalOf(value) ?? ''));

describe.skipIf(!newestInstall)("the parser and Automad's engine", () => {
  let site: RunningAutomad;
  beforeAll(async () => {
    site = await serveSite(newestInstall!, themeFiles('site', { 'page.php': PROBE }), {});
  });
  afterAll(() => site.close());

  async function render(sources: string[]) {
    const rendered = [];
    for (let at = 0; at < sources.length; at += 500) {
      const batch = sources.slice(at, at + 500);
      writeFiles(join(site.root, 'packages/site'), { 'cases.json': JSON.stringify(batch) });
      const outputs: (string | null)[] = JSON.parse((await site.visit('/')).html);
      rendered.push(...batch.map((source, index) => ({ source, output: outputs[index] })));
    }
    return rendered
      .filter(({ output }) => output !== null)
      .map(({ source, output }) => ({
        source,
        output: output!,
        codes: parseTemplate(source).problems.map(({ code }) => code),
      }));
  }

  it('both accept every well-formed template, with all its options', async () => {
    const rendered = await render(fc.sample(template(2), CASES));
    expect(rendered).toHaveLength(CASES);
    const refused = rendered.filter(
      ({ output, codes }) => LEAK.test(output) || /\[[01] options/.test(output) || codes.length > 0,
    );
    expect(refused.slice(0, 5)).toEqual([]);
  });

  it('report every slip that shows a tag to visitors', async () => {
    const rendered = await render(fc.sample(mistyped(construct), CASES));
    const leaking = rendered.filter(({ source, output }) => LEAK.test(output) && !quotesDelimiter(source));
    expect(leaking.length).toBeGreaterThan(CASES / 10);
    expect(leaking.filter(({ codes }) => codes.length === 0).slice(0, 5)).toEqual([]);
  });

  it('refuse no variable that the engine reads', async () => {
    // A fault inside a string shows only when that argument is used.
    const sources = fc.sample(mistyped(variable(2)), CASES).filter((source) => !/["']|<@/.test(source));
    const read = (await render(sources)).filter(({ output }) => !LEAK.test(output));
    expect(read.length).toBeGreaterThan(CASES / 20);
    expect(read.filter(({ codes }) => codes.includes('INVALID_VARIABLE')).slice(0, 5)).toEqual([]);
  });
});
