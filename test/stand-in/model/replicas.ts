import type { Caller } from "./types.ts";

/** Whether the object with this id is too new for the API to find. People at a browser always find it. */
export const isTooNew = ({ world, request }: Caller, id: string): boolean =>
  request !== undefined && (world.readableAt.get(id) ?? 0) > world.clock.now();

export const ifReadable = <Found extends { nodeId: string }>(caller: Caller, node: Found | undefined) =>
  node && !isTooNew(caller, node.nodeId) ? node : undefined;

export const onlyReadable = <Found extends { nodeId: string }>(caller: Caller, nodes: Iterable<Found>) =>
  [...nodes].filter(({ nodeId }) => !isTooNew(caller, nodeId));
