import type { Catalog } from "../api/types";

/** Each type's name, and its usual properties with a hint for each. */
export const CATALOG_TYPES: Record<Catalog["type"], { label: string; hints: Record<string, string> }> = {
  hive: { label: "Hive", hints: { uri: "thrift://host:9083" } },
  glue: {
    label: "Glue",
    hints: {
      "glue.region": "us-east-1",
      "glue.id": "Empty for the caller's account",
      "glue.access-key-id": "Empty for the warehouse's credentials",
      "glue.secret-access-key": "",
    },
  },
  rest: {
    label: "REST",
    hints: {
      uri: "The address, without /v1",
      warehouse: "The server's name for it, if it asks",
      credential: "id:secret, for OAuth2",
      token: "Or a bearer token",
    },
  },
  jdbc: {
    label: "JDBC",
    hints: {
      uri: "jdbc:postgresql://host/db or jdbc:sqlite:/path",
      catalog: "The rows' catalog_name; empty for the name above",
      "jdbc.user": "",
      "jdbc.password": "",
    },
  },
  hadoop: { label: "Hadoop", hints: { uri: "hdfs://nameservice:8020, if the warehouse is a bare path" } },
};
