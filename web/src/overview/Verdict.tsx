import { Alert, Anchor, Stack } from "@mantine/core";
import { IconAlertTriangle, IconShieldCheck } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Carrier } from "./carriers";
import { concernsOf } from "./concerns";

export function Verdict({ jobs, isStale }: { jobs: Carrier[]; isStale: boolean }) {
  const concerns = jobs.flatMap(concernsOf).toSorted((a, b) => Number(b.isFault) - Number(a.isFault));
  if (isStale) {
    return (
      <Alert
        color="yellow"
        role="status"
        icon={<IconAlertTriangle aria-hidden />}
        title="The replicas' state is unknown"
      >
        The figures below are the last that the service gave.
      </Alert>
    );
  }
  if (concerns.length === 0) {
    return (
      <Alert color="green" role="status" icon={<IconShieldCheck aria-hidden />} title="Every replica is safe">
        No table is failing or more than a minute behind.
        {jobs.some((job) => !job.isContinuous) && " A one-time job is safe only through its recovery point."}
      </Alert>
    );
  }
  const hasFault = concerns.some((concern) => concern.isFault);
  return (
    <Alert
      color={hasFault ? "red" : "yellow"}
      role="status"
      icon={<IconAlertTriangle aria-hidden />}
      title={hasFault ? "Some tables are not safe" : "Some jobs need a look"}
    >
      <Stack gap={2}>
        {concerns.map(({ job, text, view = "" }) => (
          <div key={job.id + text} className="message">
            <Anchor component={Link} to={`/${job.kind}/${job.id}${view}`} c="inherit" fw={600} underline="always">
              {job.name}
            </Anchor>{" "}
            {text}
          </div>
        ))}
      </Stack>
    </Alert>
  );
}
