import { formatBytes, formatCount, formatDuration } from "./format";

export const CHART = {
  h: 190,
  strokeDasharray: "3 3",
  tickLine: "none",
  gridProps: { syncWithTicks: true },
  xAxisProps: { minTickGap: 48 },
} as const;

const ROUND_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500];
const MOST_STEPS = 4;

/** Ticks that are round in the unit that is shown, where the library's would be round in bytes or milliseconds. */
function axis(values: number[], steps: number[], valueFormatter: (value: number) => string) {
  const highest = Math.max(1, ...values);
  const step = steps.find((step) => step * MOST_STEPS >= highest) ?? highest;
  const count = Math.ceil(highest / step);
  const ticks = Array.from({ length: count + 1 }, (_, index) => index * step);
  return {
    valueFormatter,
    yAxisProps: { width: 76, ticks, interval: 0, padding: { top: 8 }, domain: [0, count * step] },
  };
}

const stepsIn = (base: number) => [0, 1, 2, 3, 4].flatMap((power) => ROUND_STEPS.map((step) => step * base ** power));

const SECOND_STEPS = [1, 2, 5, 10, 15, 60, 120, 300, 900, 3600, 7200, 21_600, 86_400, 604_800];
const DURATION_STEPS = [...ROUND_STEPS, ...SECOND_STEPS.map((seconds) => seconds * 1000)];

export const countAxis = (values: number[]) => axis(values, stepsIn(1000), formatCount);
export const durationAxis = (values: number[]) => axis(values, DURATION_STEPS, formatDuration);
export const bytesAxis = (values: number[], suffix = "") =>
  axis(values, stepsIn(1024), (bytes) => formatBytes(bytes) + suffix);
