import { BarChart } from "@mantine/charts";
import { SimpleGrid, Text } from "@mantine/core";
import { api, bodyOf, byId } from "../api/client";
import { useLiveQuery } from "../api/queries";
import type { Transfer } from "../api/types";
import { bytesAxis, CHART, durationAxis } from "../ui/charts";
import { CursorTable } from "../ui/CursorTable";
import { Facts } from "../ui/Facts";
import { formatBytes, formatCount, formatDuration } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { useCursor } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { PathEnd } from "../ui/PathEnd";
import { Problem } from "../ui/Problem";
import { StateBadge } from "../ui/StateBadge";
import { TextLink } from "../ui/TextLink";
import { Time } from "../ui/Time";
import { useUrlState } from "../ui/url";

function TransferCharts({ transfers }: { transfers: Transfer[] }) {
  const data = transfers.toReversed().map((transfer) => ({ ...transfer, label: `#${transfer.id}` }));
  const common = { ...CHART, h: 150, data, dataKey: "label", maxBarWidth: 40 };
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <figure>
        <Text component="figcaption" size="xs" c="dimmed" mb="xs">
          Size of each file on this page
        </Text>
        <BarChart
          {...common}
          {...bytesAxis(data.map((transfer) => transfer.bytes))}
          series={[{ name: "bytes", label: "Size", color: "blue.6" }]}
        />
      </figure>
      <figure>
        <Text component="figcaption" size="xs" c="dimmed" mb="xs">
          Duration of each transfer on this page
        </Text>
        <BarChart
          {...common}
          {...durationAxis(data.map((transfer) => transfer.duration_ms))}
          series={[{ name: "duration_ms", label: "Duration", color: "violet.5" }]}
        />
      </figure>
    </SimpleGrid>
  );
}

function FileTransfers({ id }: { id: number }) {
  const cursor = useCursor("transfers");
  const params = { path: { id }, query: cursor.query };
  const query = useLiveQuery(
    `transfers of ${id}`,
    () => bodyOf(api.GET("/api/v1/operations/{id}/transfers", { params })),
    params,
  );
  return (
    <Panel title="File Transfers">
      <CursorTable
        label="File Transfers"
        query={query}
        cursor={cursor}
        chartsOf={(items) => <TransferCharts transfers={items} />}
        empty="This operation copied no data file."
        columns={[
          { title: "Identifier", cell: (transfer) => `#${transfer.id}` },
          { title: "Source", kind: "path", width: "32%", cell: (transfer) => <PathEnd path={transfer.source} /> },
          { title: "Target", kind: "path", width: "32%", cell: (transfer) => <PathEnd path={transfer.target} /> },
          { title: "Start", cell: (transfer) => <Time ms={transfer.start_ms} /> },
          { title: "Size", kind: "number", cell: (transfer) => formatBytes(transfer.bytes) },
          { title: "Duration", kind: "number", cell: (transfer) => formatDuration(transfer.duration_ms) },
        ]}
      />
    </Panel>
  );
}

export function OperationDetails({ id }: { id: number }) {
  const back = useUrlState().linkTo({ operation: null, transfers: null });
  const query = useLiveQuery(`operation ${id}`, () => bodyOf(api.GET("/api/v1/operations/{id}", byId(id))));
  return (
    <>
      <Panel title={`Operation #${id}`} actions={<TextLink to={back}>All operations</TextLink>}>
        <Loaded query={query}>
          {(operation) => (
            <>
              <Facts
                facts={{
                  Table: `${operation.namespace}.${operation.table_name}`,
                  Type: operation.type,
                  Status: <StateBadge state={operation.status} />,
                  Start: <Time ms={operation.start_ms} />,
                  Duration: operation.end_ms ? formatDuration(operation.duration_ms) : "–",
                  "Data files": formatCount(operation.files),
                  "Total data": formatBytes(operation.bytes),
                }}
              />
              <Problem title="The operation failed" error={operation.error} />
            </>
          )}
        </Loaded>
      </Panel>
      {query.data && <FileTransfers id={id} />}
    </>
  );
}
