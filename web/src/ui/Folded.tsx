import type { ReactNode } from "react";
import { formatCount } from "./format";

const MOST_UNFOLDED = 3;

/** The first few lines, and the rest on request. `unlisted` counts further ones that the service did not keep. */
export function Folded({ lines, unlisted = 0 }: { lines: ReactNode[]; unlisted?: number }) {
  return (
    <>
      {lines.slice(0, MOST_UNFOLDED)}
      {lines.length > MOST_UNFOLDED && (
        <details>
          <summary>{formatCount(lines.length - MOST_UNFOLDED + unlisted)} more</summary>
          {lines.slice(MOST_UNFOLDED)}
          {unlisted > 0 && <div>The last {formatCount(unlisted)} were not kept.</div>}
        </details>
      )}
    </>
  );
}
