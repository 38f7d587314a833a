// Preloaded into the server: fails or kills it at the nth call that changes the disk. With the fault "freeze" it
// goes on, but copies what a kill at each such call would leave of the folder DISK_FAULT_UNDER.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { DISK_FAULT: fault, DISK_FAULT_AT: at, DISK_FAULT_UNDER: under = '' } = process.env;
const paths = new Map();
let calls = 0;
let inside = false;

const openSync = fs.openSync;
fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  paths.set(descriptor, path);
  return descriptor;
};

function freeze(name, path, content) {
  const copy = `${under}-frozen/${calls}`;
  fs.cpSync(under, copy, { recursive: true, preserveTimestamps: true });
  if (!/write|append/.test(name) || !(content?.length > 1)) return;
  const flag = name === 'writeFileSync' ? 'w' : 'a';
  fs.writeFileSync(copy + path.slice(under.length), content.slice(0, content.length / 2), { flag });
}

function strike(name, original, target, content) {
  if (fault === 'freeze') return freeze(name, String(paths.get(target) ?? target), content);
  if (fault !== 'kill') throw Object.assign(new Error(`${fault}: injected, ${name}`), { code: fault });
  // A write is cut in the middle, as a real kill can cut it.
  if (/write|append/.test(name) && content?.length > 1)
    original(target, content.slice(0, content.length / 2));
  process.kill(process.pid, 'SIGKILL');
}

for (const name of ['writeSync', 'writeFileSync', 'appendFileSync', 'renameSync', 'mkdirSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (target, ...rest) => {
    const path = String(paths.get(target) ?? target);
    // A full disk still lets files be renamed and removed.
    // A refused lock would end the change before the writes that are under test.
    const harmless =
      (fault === 'ENOSPC' && /rename|rm/.test(name)) ||
      (!['kill', 'freeze'].includes(fault) && path.includes('.sitewright-lock'));
    const counts = !inside && !harmless && path.startsWith(under) && !/^[12]$|[\\/]automad[\\/]/.test(path);
    const outer = inside;
    inside = true;
    try {
      if (counts && ++calls >= Number(at)) strike(name, original, target, rest[0]);
      return original(target, ...rest);
    } finally {
      inside = outer;
    }
  };
}
syncBuiltinESMExports();
