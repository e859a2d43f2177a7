import { SimpleGrid } from "@mantine/core";
import type { JobStatus } from "../api/types";
import { Figure } from "../ui/Figure";
import { capitalized, formatCount, formatLag } from "../ui/format";
import { Time } from "../ui/Time";

const STAGES = [
  ["read", "decoded from the source"],
  ["staged", "safe on the staging branch"],
  ["compacted", "folded into data files"],
  ["published", "visible on main"],
] as const;

export function Stages({ stages }: JobStatus) {
  if (!stages) return null;
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }}>
      {STAGES.map(([name, meaning]) => (
        <Figure
          key={name}
          label={capitalized(name)}
          value={formatCount(stages[name].changes)}
          note={
            <>
              Changes {meaning}
              <br />
              Last: <Time ms={stages[name].time_ms} />
              <br />
              Lag then: {formatLag(stages[name].lag_ms)}
            </>
          }
        />
      ))}
    </SimpleGrid>
  );
}
