import { Text } from "@mantine/core";
import type { JobStatus } from "../api/types";
import { formatCount } from "../ui/format";

export function TableCounts({ tables }: JobStatus) {
  const counts = Object.entries(tables).filter(([, count]) => count > 0);
  if (counts.length === 0) return "None";
  return counts.map(([state, count], index) => (
    <Text key={state} span inherit {...(state === "failing" && { c: "var(--mantine-color-error)", fw: 600 })}>
      {formatCount(count)} {state}
      {index < counts.length - 1 && ", "}
    </Text>
  ));
}
