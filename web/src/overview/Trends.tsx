import { AreaChart } from "@mantine/charts";
import { SimpleGrid } from "@mantine/core";
import type { Sample } from "../api/types";
import { bytesAxis, CHART, durationAxis } from "../ui/charts";
import { Empty } from "../ui/Empty";
import { formatClock } from "../ui/format";
import { Panel } from "../ui/Panel";

export function Trends({ samples }: { samples: Sample[] }) {
  const data = samples.map((sample) => ({ ...sample, time: formatClock(sample.time_ms) }));
  const trends = [
    {
      label: "Throughput",
      name: "bytes_per_second",
      color: "blue.6",
      axis: bytesAxis(
        samples.map((sample) => sample.bytes_per_second),
        "/s",
      ),
    },
    {
      label: "Worst lag of running jobs",
      name: "lag_ms",
      color: "violet.5",
      axis: durationAxis([1000, ...samples.map((sample) => sample.lag_ms)]),
    },
  ];
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      {trends.map(({ axis, ...series }) => (
        <Panel key={series.name} title={series.label}>
          {samples.length < 2 ? (
            <Empty>The service takes a sample every five seconds.</Empty>
          ) : (
            <AreaChart
              {...CHART}
              {...axis}
              data={data}
              dataKey="time"
              series={[series]}
              curveType="linear"
              withDots={false}
            />
          )}
        </Panel>
      ))}
    </SimpleGrid>
  );
}
