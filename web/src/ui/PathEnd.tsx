import { Text } from "@mantine/core";

/** One line that gives up a path's start before its end, where files differ. All of it is there to hover over or copy. */
export function PathEnd({ path }: { path: string }) {
  return (
    <Text inherit truncate="start" title={path} style={{ contain: "inline-size" }}>
      <bdi dir="ltr">{path}</bdi>
    </Text>
  );
}
