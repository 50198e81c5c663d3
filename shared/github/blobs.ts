import type { GitHub } from "./client.ts";

export interface RawBlob {
  byteSize?: number;
  text?: string | null;
}

export const BLOB = "... on Blob { byteSize text }";

/** GraphQL is reported to cut a text short here. Nothing relies on that: it only spares a query that would be of no use. */
export const MAX_INLINE_BYTES = 512_000;

/** Text of another length than the blob's was cut short or transcoded. */
export const isWhole = (blob: RawBlob): blob is { text: string } =>
  typeof blob.text === "string" && Buffer.byteLength(blob.text) === blob.byteSize;

/** A blob of any length, for a request of its own. */
export async function readBytes(github: GitHub, file_sha: string): Promise<Buffer> {
  const { data } = await github.remember(file_sha, () =>
    github.octokit.rest.git.getBlob({ ...github.at, file_sha }),
  );
  return Buffer.from(data.content, "base64");
}
