import { useNavigate } from "react-router";
import { useObjects } from "../api/objects";
import { AllMappings } from "../mappings/AllMappings";
import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { UrlTabs } from "../ui/UrlTabs";
import { ReplicationForm } from "./ReplicationForm";
import { ReplicationsTable } from "./ReplicationsTable";

export function ReplicationsPage() {
  const navigate = useNavigate();
  const query = useObjects("replications");
  return (
    <Page
      title="Replications"
      description="Jobs that keep a copy of one catalog's tables in another."
      actions={<NewButton kind="replications" />}
    >
      <UrlTabs
        tabs={{
          Replications: (
            <Panel>
              <Loaded query={query}>{(replications) => <ReplicationsTable replications={replications} />}</Loaded>
            </Panel>
          ),
          "Location Mappings": <AllMappings />,
        }}
      />
      <ObjectDialog kind="replications" form={ReplicationForm} onCreated={({ id }) => void navigate(id)} />
    </Page>
  );
}
