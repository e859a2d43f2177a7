import { Container } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, bodyOf } from "../api/client";
import { useToken } from "../api/token";
import { Loaded } from "../ui/Loaded";
import { SessionContext } from "./session";
import { SignIn } from "./SignIn";

export function SessionGate({ children }: { children: ReactNode }) {
  const token = useToken();
  const session = useQuery({
    queryKey: ["session", token],
    queryFn: () => bodyOf(api.GET("/api/v1/session")),
    enabled: token !== null,
  });
  if (token === null) return <SignIn />;
  if (session.data) return <SessionContext value={session.data}>{children}</SessionContext>;
  return (
    <Container component="main" size="xs" pt="20vh">
      <title>serac</title>
      <Loaded query={session}>{() => null}</Loaded>
    </Container>
  );
}
