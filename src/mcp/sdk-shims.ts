// The build puts this in place of the SDK's Node shims, whose schema validator (Ajv) is slow to load.
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';

/** Importing `node:process` would read each of its properties, and many load a module. */
export const { process } = globalThis;
