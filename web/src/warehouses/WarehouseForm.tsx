import { TextInput } from "@mantine/core";
import { api, bodyOf } from "../api/client";
import { AccessTest } from "../objects/AccessTest";
import { ObjectForm, type FormProps } from "../objects/ObjectForm";
import { PropertiesInput, propertiesOf, rowsOf, withSuggestions } from "../objects/PropertiesInput";
import { useFields } from "../ui/Form";

const STORES: [scheme: RegExp, hints: Record<string, string>][] = [
  [
    /^s3[an]?:/,
    {
      "s3.region": "us-east-1",
      "s3.endpoint": "Empty for AWS",
      "s3.access-key-id": "Empty for the service's own credentials",
      "s3.secret-access-key": "",
    },
  ],
  [/^gc?s:/, { "gcs.credentials-key": "The JSON text of a key" }],
  [/^(abfs|wasb)s?:/, { "adls.sas-token": "A SAS token", "adls.account-key": "Or the account's key" }],
  [/^hdfs:/, { "hdfs.http-addresses": "namenode:9870", "hdfs.user": "The user, without Kerberos" }],
];

const hintsFor = (location: string) => STORES.find(([scheme]) => scheme.test(location))?.[1];

export function WarehouseForm(props: FormProps<"warehouses">) {
  const { stored } = props;
  const { values, set, text, choice } = useFields({
    name: stored?.name ?? "",
    location: stored?.location ?? "",
    properties: rowsOf(stored?.properties),
  });
  const draft = { ...values, id: stored?.id, properties: propertiesOf(values.properties) };

  function setLocation(location: string) {
    const hints = hintsFor(location);
    set({ location });
    if (hints !== hintsFor(values.location)) set({ properties: withSuggestions(values.properties, hints) });
  }
  return (
    <ObjectForm kind="warehouses" draft={draft} {...props}>
      <TextInput label="Name" required data-autofocus {...text("name")} />
      <TextInput
        label="Location"
        description="A path on the service's machine, or an s3://, gs://, abfss:// or hdfs:// URI"
        required
        value={values.location}
        onChange={(event) => setLocation(event.target.value)}
      />
      <PropertiesInput {...choice("properties")} />
      <AccessTest
        label="Test access"
        asTargetLabel="As a target: also write and delete a probe file"
        draft={draft}
        test={(body, write) => bodyOf(api.POST("/api/v1/tests/warehouse", { params: { query: { write } }, body }))}
      />
    </ObjectForm>
  );
}
