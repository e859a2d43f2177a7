import { Button, Card, Center, Checkbox, PasswordInput, Stack, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, bodyOf } from "../api/client";
import { queryClient } from "../api/queries";
import { keepToken } from "../api/token";
import { Brand } from "../shell/Brand";
import { Form } from "../ui/Form";
import { Problem } from "../ui/Problem";

export function SignIn() {
  const [token, setToken] = useState("");
  const [staySignedIn, setStaySignedIn] = useState(false);
  const signIn = useMutation({
    mutationFn: () => bodyOf(api.GET("/api/v1/session", { headers: { Authorization: `Bearer ${token.trim()}` } })),
    onSuccess() {
      // What the last role could read is not for this one.
      queryClient.removeQueries();
      keepToken(token.trim(), staySignedIn);
    },
  });
  return (
    <Center component="main" mih="100vh">
      <title>Sign in · serac</title>
      <Stack w={400} align="center">
        <Brand />
        <Card w="100%" padding="xl">
          <Form onSubmit={signIn.mutate}>
            <Title order={1}>Sign in</Title>
            <PasswordInput
              label="Token"
              description="The service prints an admin token when it first starts."
              required
              autoFocus
              value={token}
              onChange={(event) => setToken(event.target.value)}
            />
            <Checkbox
              label="Stay signed in on this device"
              checked={staySignedIn}
              onChange={(event) => setStaySignedIn(event.target.checked)}
            />
            <Problem title="Cannot sign in" error={signIn.error} />
            <Button type="submit" loading={signIn.isPending}>
              Sign in
            </Button>
          </Form>
        </Card>
      </Stack>
    </Center>
  );
}
