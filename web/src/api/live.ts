import { useDocumentVisibility } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { api, unlessSilent } from "./client";
import { refreshLiveQueries } from "./queries";

const REFRESH_GAP_MS = 500;
const RECONNECT_MS = 2000;

/** Calls `changed` on connecting and on every event, until the stream ends. EventSource cannot send a token. */
async function readEvents(signal: AbortSignal, changed: () => void) {
  const { data: stream } = await api.GET("/api/v1/events", { parseAs: "stream", signal });
  if (!stream) return;
  changed();
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => unlessSilent(reader.read());
  try {
    for (let chunk = await read(); !chunk.done; chunk = await read()) {
      // A heartbeat is a bare colon.
      if (/[^:\s]/.test(chunk.value)) changed();
    }
  } finally {
    void reader.cancel().catch(() => undefined);
  }
}

/** Keeps live queries fresh; returns whether the service is in reach. */
export function useLiveUpdates() {
  const [isConnected, setConnected] = useState(true);
  // A browser has few connections for each host, so a hidden tab gives its stream up.
  const isVisible = useDocumentVisibility() === "visible";

  useEffect(() => {
    if (!isVisible) return;
    const leaving = new AbortController();
    let isStale = false;
    const refresher = setInterval(() => {
      if (isStale) void refreshLiveQueries({ interrupt: false });
      isStale = false;
    }, REFRESH_GAP_MS);

    async function follow() {
      while (!leaving.signal.aborted) {
        await readEvents(leaving.signal, () => {
          isStale = true;
          setConnected(true);
        }).catch(() => undefined);
        if (leaving.signal.aborted) return;
        setConnected(false);
        isStale = true;
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }
    void follow();
    return () => {
      leaving.abort();
      clearInterval(refresher);
    };
  }, [isVisible]);

  return isConnected;
}
