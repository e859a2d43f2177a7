import { Checkbox, SimpleGrid, TextInput } from "@mantine/core";
import { PollInput, USUAL_POLL_MS } from "../jobs/PollInput";
import { ScopesInput } from "../jobs/ScopesInput";
import { ObjectForm, type FormProps } from "../objects/ObjectForm";
import { CatalogInput } from "../objects/ReferenceInputs";
import { useFields } from "../ui/Form";

export function MonitorForm(props: FormProps<"monitors">) {
  const { stored } = props;
  const { values, set, text, choice, flag } = useFields({
    name: stored?.name ?? "",
    source: stored?.source ?? "",
    include: stored?.include ?? [],
    exclude: stored?.exclude ?? [],
    "poll-ms": stored?.["poll-ms"] ?? USUAL_POLL_MS,
    start: !stored,
  });
  return (
    <ObjectForm
      kind="monitors"
      draft={{ ...stored, ...values, status: undefined }}
      option={!stored && <Checkbox label="Start now" {...flag("start")} />}
      {...props}
    >
      <TextInput label="Name" required data-autofocus {...text("name")} />
      <SimpleGrid cols={2}>
        <CatalogInput label="Source" required {...choice("source")} />
        <PollInput {...choice("poll-ms")} />
      </SimpleGrid>
      <ScopesInput kind="monitors" value={values} onChange={set} />
    </ObjectForm>
  );
}
