/** A value that fits a JSON schema, with only what it requires. */
export function sampleOf(schema: any): any {
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'array') return [sampleOf(schema.items)];
  if (schema.type !== 'object') return { string: 'About', boolean: true }[schema.type as string] ?? 1;
  return Object.fromEntries(
    (schema.required ?? []).map((name: string) => [name, sampleOf(schema.properties[name])]),
  );
}
