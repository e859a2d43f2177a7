import { BarChart } from "@mantine/charts";
import { SimpleGrid, Text } from "@mantine/core";
import type { MonitorEvent } from "../api/types";
import { bytesAxis, CHART, countAxis } from "../ui/charts";
import { formatClock } from "../ui/format";

const MEASURES = [
  { label: "Records", measure: "records", axis: countAxis },
  { label: "Data files", measure: "files", axis: countAxis },
  { label: "Bytes", measure: "bytes", axis: bytesAxis },
] as const;

export function EventCharts({ events }: { events: MonitorEvent[] }) {
  const data = events
    .toSorted((a, b) => a.time_ms - b.time_ms)
    .map((event) => ({ ...event, time: formatClock(event.time_ms) }));
  return (
    <SimpleGrid cols={{ base: 1, md: 3 }}>
      {MEASURES.map(({ label, measure, axis }) => (
        <figure key={measure}>
          <Text component="figcaption" size="xs" c="dimmed">
            {label}, by event on this page
          </Text>
          <BarChart
            {...CHART}
            {...axis(events.map((event) => event[`added_${measure}`] + event[`deleted_${measure}`]))}
            data={data}
            dataKey="time"
            type="stacked"
            maxBarWidth={32}
            withLegend
            series={[
              { name: `added_${measure}`, label: "Added", color: "blue.6" },
              { name: `deleted_${measure}`, label: "Deleted", color: "orange.6" },
            ]}
          />
        </figure>
      ))}
    </SimpleGrid>
  );
}
