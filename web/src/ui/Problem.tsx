import { Alert } from "@mantine/core";
import { IconAlertCircle } from "@tabler/icons-react";
import type { ReactNode } from "react";

interface Props {
  title: string;
  error: Error | string | null | undefined;
  color?: "red" | "yellow";
  children?: ReactNode;
}

/** Shows nothing without an error. */
export function Problem({ title, error, color = "red", children }: Props) {
  if (!error) return null;
  return (
    <Alert color={color} title={title} icon={<IconAlertCircle aria-hidden />}>
      <div className="message">{typeof error === "string" ? error : error.message}</div>
      {children}
    </Alert>
  );
}
