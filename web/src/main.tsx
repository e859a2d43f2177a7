import "@mantine/core/styles.css";
import "@mantine/charts/styles.css";
import "./shell/console.css";

import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { queryClient } from "./api/queries";
import { SessionGate } from "./session/SessionGate";
import { Views } from "./shell/Views";
import { readableColors, theme } from "./shell/theme";

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={readableColors} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        {/* Inputs are bound to the URL, and would drop keys if it changed in a transition. */}
        <BrowserRouter useTransitions={false}>
          <SessionGate>
            <Views />
          </SessionGate>
        </BrowserRouter>
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
);
