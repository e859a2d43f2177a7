import { useParams } from "react-router";
import { useObject } from "../api/objects";
import { CatalogLink } from "../catalogs/CatalogLink";
import { JobPage } from "../jobs/JobPage";
import { scopeFacts } from "../jobs/jobs";
import { JobScopes } from "../jobs/JobScopes";
import { Loaded } from "../ui/Loaded";
import { Time } from "../ui/Time";
import { EventsTab } from "./EventsTab";

export function MonitorPage() {
  const query = useObject("monitors", useParams().id ?? "");
  return (
    <Loaded query={query}>
      {(job) => (
        <JobPage
          kind="monitors"
          job={job}
          facts={{
            Source: <CatalogLink name={job.source} />,
            "Last poll": <Time ms={job.status.polled_ms} />,
            ...scopeFacts(job),
          }}
          tabs={{ Events: <EventsTab id={job.id} />, Scopes: <JobScopes kind="monitors" job={job} /> }}
        />
      )}
    </Loaded>
  );
}
