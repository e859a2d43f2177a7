import { NumberInput } from "@mantine/core";

export const USUAL_POLL_MS = 1000;

export function PollInput(props: { value: number | string; onChange: (value: number | string) => void }) {
  return <NumberInput label="Poll period (ms)" required min={1} allowDecimal={false} hideControls {...props} />;
}
