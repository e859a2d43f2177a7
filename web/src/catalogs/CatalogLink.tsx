import { useObjects } from "../api/objects";
import { TextLink } from "../ui/TextLink";

export function CatalogLink({ name }: { name: string }) {
  const id = useObjects("catalogs").data?.find((catalog) => catalog.name === name)?.id;
  return id ? <TextLink to={`/catalogs/${id}`}>{name}</TextLink> : name;
}
