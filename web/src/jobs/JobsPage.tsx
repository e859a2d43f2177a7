import type { ComponentType, ReactNode } from "react";
import { useNavigate } from "react-router";
import { plural, useObjects } from "../api/objects";
import type { JobKind } from "../api/types";
import { NewButton, ObjectDialog } from "../objects/ObjectDialog";
import type { FormProps } from "../objects/ObjectForm";
import { capitalized } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { UrlTabs } from "../ui/UrlTabs";
import { JobsTable, type JobList } from "./JobsTable";

interface Props<Of extends JobKind> {
  list: JobList<Of>;
  description: string;
  form: ComponentType<FormProps<Of>>;
  /** With these, the list becomes the first tab. */
  tabs?: Record<string, ReactNode>;
}

export function JobsPage<Of extends JobKind>({ list, description, form, tabs }: Props<Of>) {
  const navigate = useNavigate();
  const title = capitalized(plural(list.kind));
  const table = (
    <Panel>
      <Loaded query={useObjects(list.kind)}>{(jobs) => <JobsTable {...list} jobs={jobs} />}</Loaded>
    </Panel>
  );
  return (
    <Page title={title} description={description} actions={<NewButton kind={list.kind} />}>
      {tabs ? <UrlTabs tabs={{ [title]: table, ...tabs }} /> : table}
      <ObjectDialog kind={list.kind} form={form} onCreated={({ id }) => void navigate(id)} />
    </Page>
  );
}
