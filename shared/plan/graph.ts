/**
 * Visits each node after all that it points to, and returns the cycles met on the way, each as a
 * path that ends where it began. It keeps its own stack, so a chain may be any length.
 */
export function depthFirst<Node>(
  nodes: Iterable<Node>,
  targetsOf: (node: Node) => Node[],
  visit: (node: Node) => void = () => {},
): Node[][] {
  const MAX_CYCLES = 100;
  const FINISHED = -1;
  const depths = new Map<Node, number>();
  const stack: { node: Node; targets: Node[]; next: number }[] = [];
  const cycles: Node[][] = [];
  const enter = (node: Node): void => {
    depths.set(node, stack.length);
    stack.push({ node, targets: targetsOf(node), next: 0 });
  };

  for (const root of nodes) {
    if (!depths.has(root)) enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const target = top.targets[top.next++];
      if (target === undefined) {
        stack.pop();
        depths.set(top.node, FINISHED);
        visit(top.node);
        continue;
      }
      const depth = depths.get(target);
      if (depth === undefined) enter(target);
      else if (depth !== FINISHED && cycles.length < MAX_CYCLES) {
        cycles.push([...stack.slice(depth).map(({ node }) => node), target]);
      }
    }
  }
  return cycles;
}
