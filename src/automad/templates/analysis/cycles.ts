const MOST_CYCLES = 20;

/** Some of a graph's cycles, each as its edges in order. It does not recurse, as a chain may be very long. */
export function findCycles<Vertex, Edge extends { to: Vertex }>(
  starts: Iterable<Vertex>,
  edgesOf: (vertex: Vertex) => Edge[],
): Edge[][] {
  const cycles: Edge[][] = [];
  const visited = new Set<Vertex>();
  const depths = new Map<Vertex, number>();
  const stack: { vertex: Vertex; edges: Edge[]; taken: number }[] = [];
  const enter = (vertex: Vertex): void => {
    if (visited.has(vertex)) return;
    visited.add(vertex);
    depths.set(vertex, stack.length);
    stack.push({ vertex, edges: edgesOf(vertex), taken: -1 });
  };
  for (const start of starts) {
    enter(start);
    for (let top; (top = stack.at(-1)) && cycles.length < MOST_CYCLES;) {
      const edge = top.edges[++top.taken];
      if (!edge) {
        depths.delete(top.vertex);
        stack.pop();
      } else if (depths.has(edge.to)) {
        cycles.push(stack.slice(depths.get(edge.to)).flatMap(({ edges, taken }) => edges[taken] ?? []));
      } else enter(edge.to);
    }
  }
  return cycles;
}
