import { Alert } from "@mantine/core";
import { countOf } from "./format";

/** Folded, since they can be long and stay for as long as a job runs. */
export function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Alert color="yellow" py="xs" role="status">
      <details>
        <summary>{countOf(warnings.length, "warning")}</summary>
        <ul className="message">
          {warnings.map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      </details>
    </Alert>
  );
}
