import { Button, Skeleton, Stack } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Problem } from "./Problem";

/** A query's loading and error states. Data that can no longer be refreshed stays, under a warning. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.isPending) {
    return (
      <Stack gap="xs" role="status" aria-label="Loading">
        <Skeleton height={28} width="40%" />
        <Skeleton height={28} />
        <Skeleton height={28} />
      </Stack>
    );
  }
  return (
    <>
      <Problem title={query.data === undefined ? "Cannot load this" : "This may be out of date"} error={query.error}>
        <Button variant="default" size="xs" mt="xs" onClick={() => void query.refetch()}>
          Try again
        </Button>
      </Problem>
      {query.data !== undefined && children(query.data)}
    </>
  );
}
