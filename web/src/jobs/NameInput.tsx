import { TextInput, type TextInputProps } from "@mantine/core";
import type { JobKind } from "../api/types";

export function NameInput({ kind, isStored, ...input }: TextInputProps & { kind: JobKind; isStored: boolean }) {
  const isFixed = kind === "streams" || kind === "failover-groups";
  return (
    <TextInput
      label="Name"
      required
      description={isFixed && "It cannot change later: what the job stores goes by it."}
      disabled={isFixed && isStored}
      {...input}
    />
  );
}
