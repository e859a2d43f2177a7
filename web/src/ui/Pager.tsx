import { Button, Group, Pagination, Text } from "@mantine/core";
import { formatCount } from "./format";
import { useUrlState } from "./url";

export const PAGE_SIZE = 25;

interface NumberedProps {
  page: number;
  pageSize: number;
  total: number;
  onChange: (page: number) => void;
}

export function NumberedPager({ page, pageSize, total, onChange }: NumberedProps) {
  if (total <= pageSize && page === 1) return null;
  const last = Math.min(page * pageSize, total);
  return (
    <Group justify="space-between" gap="xs">
      <Text size="xs" c="dimmed">
        {formatCount(Math.min((page - 1) * pageSize + 1, last))}–{formatCount(last)} of {formatCount(total)}
      </Text>
      <Pagination
        size="sm"
        siblings={0}
        value={page}
        total={Math.ceil(total / pageSize)}
        onChange={onChange}
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Group>
  );
}

/** Pages through history, newest first. The URL keeps the cursor of each page on the way, to lead back. */
export function useCursor(parameter = "before") {
  const url = useUrlState();
  const trail = url.get(parameter).split(".").filter(Boolean).map(Number);
  return {
    query: { before: trail.at(-1), limit: PAGE_SIZE },
    isNewest: trail.length === 0,
    newer: () => url.go({ [parameter]: trail.slice(0, -1).join(".") }),
    older: (next: number) => url.go({ [parameter]: [...trail, next].join(".") }),
  };
}

export function CursorPager({ cursor, next }: { cursor: ReturnType<typeof useCursor>; next: number | null }) {
  if (cursor.isNewest && next === null) return null;
  return (
    <Group justify="flex-end" gap="xs">
      <Button variant="default" size="xs" disabled={cursor.isNewest} onClick={cursor.newer}>
        Newer
      </Button>
      <Button
        variant="default"
        size="xs"
        disabled={next === null || next === cursor.query.before}
        onClick={() => next !== null && cursor.older(next)}
      >
        Older
      </Button>
    </Group>
  );
}
