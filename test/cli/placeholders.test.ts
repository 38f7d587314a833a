import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readHttpSettings } from '../../src/cli/http-settings.js';
import { readSettings } from '../../src/cli/settings.js';
import { scratchFolder } from '../support/scratch.js';

const LIVE = { AUTOMAD_URL: 'http://127.0.0.1:1', AUTOMAD_USER: 'editor', AUTOMAD_PASS: 'pass word' };

it.each([
  ['AUTOMAD_PASS', '$AUTOMAD_PASS'],
  ['AUTOMAD_PASS', '${input:x}'],
  ['AUTOMAD_PASS', '${user_config.password}'],
  ['AUTOMAD_PASS', '${env:OTHER}'],
  ['AUTOMAD_PASS', '{env:AUTOMAD_PASS}'],
  ['AUTOMAD_PASS', '%AUTOMAD_PASS%'],
  ['AUTOMAD_USER', '$AUTOMAD_USER'],
  ['AUTOMAD_URL', 'https://${HOST}/'],
  ['AUTOMAD_TOTP_SECRET', '${user_config.totp}'],
  ['AUTOMAD_BASIC_AUTH', '${input:gate}'],
  ['AUTOMAD_BASIC_AUTH', 'gate:$GATE_PASS'],
  ['AUTOMAD_WRITE_MODE', '${user_config.mode}'],
  ['AUTOMAD_MEDIA_PATH', '$HOME/Pictures'],
  ['SITEWRIGHT_STATE_DIR', '${workspaceFolder}/state'],
  ['SITEWRIGHT_DIR', '${user_config.dir}'],
])('names %s=%s as unfilled', (name, value) => {
  expect(() => readSettings({ ...LIVE, [name]: value }, undefined)).toThrow(`${name} is unfilled`);
});

it('names an unfilled site folder and bearer token', () => {
  expect(() => readSettings({}, '${workspaceFolder}')).toThrow('The site folder is unfilled');
  expect(() => readHttpSettings({ SITEWRIGHT_HTTP_TOKEN: 'a, ${TOKEN}' }, { http: '0' })).toThrow('unfilled');
});

it.each(['$UPERMAN1', '$ecret_1', 'a${b}c', '100%SURE_1%', ' spaced '])(
  'takes %j for a password',
  (password) => {
    expect(readSettings({ ...LIVE, AUTOMAD_PASS: password }, undefined)).toMatchObject({
      source: { password },
    });
  },
);

it('serves a folder that is named like a placeholder, whatever the unused password holds', () => {
  const dir = join(scratchFolder({ '${site}/krate.config.ts': '' }), '${site}');
  expect(readSettings({ AUTOMAD_PASS: '$AUTOMAD_PASS' }, dir)).toMatchObject({ root: dir });
});
