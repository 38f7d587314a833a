import { posix } from 'node:path';
import ts from 'typescript';

/** The loose files of a folder, which count as one beside its subfolders. */
const LOOSE = '*';

/** From the top down. */
const LAYERS: Record<string, string[]> = {
  'src/automad': ['tools', 'features', 'steps', 'backend', 'templates', 'content', 'model'],
};

/** For each part of a folder, the parts beside it that it imports, with one import that shows it. */
type Graph = Map<string, Map<string, string>>;

function graphsOf(sources: Record<string, string>): Map<string, Graph> {
  const graphs = new Map<string, Graph>();
  for (const [file, text] of Object.entries(sources)) {
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (!fileName.startsWith('.')) continue;
      const target = posix.join(posix.dirname(file), fileName);
      const [from = [], to = []] = [file, target].map((path) => [...posix.dirname(path).split('/'), LOOSE]);
      const fork = from.findIndex((name, depth) => name !== to[depth]);
      if (fork < 1) continue;
      const folder = from.slice(0, fork).join('/');
      const graph: Graph = graphs.get(folder) ?? new Map();
      graph.set(
        from[fork]!,
        (graph.get(from[fork]!) ?? new Map()).set(to[fork]!, `${file} imports ${target}`),
      );
      graphs.set(folder, graph);
    }
  }
  return graphs;
}

/** The imports that lead from `path[0]` back to it. */
function circleFrom(graph: Graph, path: string[], seen: Set<string> = new Set()): string[] | undefined {
  for (const [next, example] of graph.get(path.at(-1)!) ?? []) {
    if (next === path[0]) return [example];
    const rest = seen.has(next) ? undefined : circleFrom(graph, [...path, next], seen.add(next));
    if (rest) return [example, ...rest];
  }
  return undefined;
}

/** Circles between folders and imports that point up, types included. `sources` are texts by their path. */
export function importFaults(sources: Record<string, string>): string[] {
  return [...graphsOf(sources)].flatMap(([folder, graph]) => {
    const layers = LAYERS[folder] ?? [];
    const upward = [...graph].flatMap(([from, imports]) =>
      [...imports].flatMap(([to, example]) =>
        layers.indexOf(to) < layers.indexOf(from) ? `${example}, which is above it` : [],
      ),
    );
    const circle = [...graph.keys()].map((start) => circleFrom(graph, [start])).find(Boolean);
    return circle ? [...upward, `A circle in ${folder}: ${circle.join('; ')}`] : upward;
  });
}
