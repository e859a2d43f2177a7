import { expect } from "@playwright/test";
import { ADMIN_TOKEN, type Service } from "./service";
import { test, type User } from "./user";

interface Schema {
  $ref?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
}

/** For each kind, the paths of its fields, nested ones too. That of a map ends in `.*`. */
async function fieldsByKind(service: Service) {
  const { schemas } = (await service.get<{ components: { schemas: Record<string, Schema> } }>("openapi.json"))
    .components;
  function pathsIn(given: Schema, path: string): string[] {
    const { items, properties, additionalProperties: entry } = schemas[given.$ref?.split("/").at(-1) ?? ""] ?? given;
    if (items) return pathsIn(items, path);
    if (properties)
      return Object.entries(properties).flatMap(([key, inner]) => pathsIn(inner, path ? `${path}.${key}` : key));
    if (typeof entry === "object") return [`${path}.*`, ...pathsIn(entry, path).filter((inner) => inner !== path)];
    return [path];
  }
  const kinds = schemas.Kind?.enum ?? [];
  expect(kinds).toContain("failover-groups");
  return kinds.map((kind) => {
    const type = kind.slice(0, -1).replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());
    const paths = pathsIn({ $ref: `${type}Fields` }, "").filter((path) => path !== "start");
    expect(paths).not.toContain("");
    return { kind, paths };
  });
}

/** Without loading the console again, which is slow. */
async function openForm(user: User, kind: string, id: string, page = `${kind}?`) {
  const url = `/${kind === "mappings" ? "replications?tab=location-mappings&" : page}${kind.slice(0, -1)}=${id}`;
  await user.page.evaluate((url) => {
    history.pushState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  }, url);
  await expect(user.dialog.getByRole("heading")).toContainText(kind.slice(0, -1).replace("-", " "));
  await unfold(user);
}

async function unfold(user: User) {
  await expect(user.dialog.getByRole("textbox", { name: "Name", exact: true })).toBeVisible();
  for (const summary of await user.dialog.locator("summary").all()) await summary.click();
}

function shownInputs(user: User) {
  return user.dialog.locator("[data-field]").evaluateAll((fields) =>
    fields.flatMap((field) => {
      const has = (inputs: string) => [...field.querySelectorAll(inputs)].some((input) => input.checkVisibility());
      const path = field.getAttribute("data-field");
      return [has(":is(input, textarea):enabled") && path, has("[role=group] input:enabled") && `${path}.*`];
    }),
  );
}

test.beforeEach(async ({ user, service }) => {
  await service.serve();
  await user.page.goto(service.url);
  await user.signIn(ADMIN_TOKEN);
  await expect(user.main).toContainText("Nothing is replicated yet");
});

test("every field that the service describes has an input", async ({ user, service }) => {
  for (const { kind, paths } of await fieldsByKind(service)) {
    await openForm(user, kind, "new");
    // A new row may bring a button of its own.
    const adders = user.dialog.getByRole("button", { name: /^Add / });
    const added = new Set<string>();
    for (let at = 0; at < (await adders.count()); at++) {
      const name = await adders.nth(at).innerText();
      if (added.has(name)) continue;
      added.add(name);
      await adders.nth(at).click();
      at = -1;
    }
    const shown = await shownInputs(user);
    for (const other of await user.dialog.getByRole("radio", { name: /By Name|Kafka/ }).all()) await other.check();
    expect.soft([...shown, ...(await shownInputs(user))], kind).toEqual(expect.arrayContaining(paths));
  }
});

const JOB = {
  notes: "one\ntwo",
  "clean-up": { grace: "3d", "max-percent": 50 },
  check: { every: "2d", depth: "bytes" },
};
const SCOPED = {
  include: ["scopes-0", "sales.*"],
  exclude: [{ namespace: ["a.b", "c"], pattern: "x.*" }],
  "poll-ms": 500,
};
const ROUTE = {
  ...JOB,
  ...SCOPED,
  source: "a",
  target: "b",
  mode: "one-time",
  schedule: "0 2 29 2 *",
  rename: { "sales.*": "dev.*" },
  "on-drop": "drop",
  limits: { bandwidth: "5MiB", "bytes-per-day": 1000000, hours: "22:00-06:00" },
  engine: "local",
};
const STREAM = { target: "b", namespace: "app" };

/** Between them, a kind's objects set all its fields. None is started, so nothing connects to their addresses. */
function fullObjects(folder: string): Record<string, object[]> {
  const side = (path: string) => ({ warehouse: "warehouses-0", path });
  const mappings = ["mappings-0", { source: side("c"), target: { warehouse: { location: `${folder}/d` } } }];
  const replica = { mappings, retain: "30d", data: "copy", "fix-sizes": true };
  return {
    warehouses: [{ location: `${folder}/w`, properties: { "s3.region": "eu", "s3.secret-access-key": "dummy" } }],
    catalogs: [{ type: "hive", warehouse: "warehouses-0", properties: { uri: "thrift://127.0.0.1:1" } }],
    scopes: [
      { namespace: ["v1.2", "x"], table: "orders" },
      { namespace: "sales", pattern: "o.*" },
    ],
    mappings: [{ source: side("from"), target: side("to") }],
    replications: [{ ...ROUTE, ...replica, snapshots: "latest", immutable: false }],
    monitors: [{ ...SCOPED, source: "a", notes: "watch" }],
    migrations: [
      {
        ...ROUTE,
        source: "catalogs-0",
        mappings,
        data: "copy",
        reconcile: "9m",
        "keep-snapshots": 7,
        "table-properties": true,
        "time-zone": "UTC",
        "parquet-only": true,
      },
    ],
    streams: [
      {
        ...JOB,
        ...STREAM,
        source: { postgres: "postgresql://app:dummy@127.0.0.1:1/app" },
        tables: ["public.*", { namespace: "other", pattern: "a.*" }],
        slot: "own",
        publication: "theirs",
        "exclude-columns": ["public.users.password"],
        columns: { "public.orders.total": "nearest" },
        history: ["public.orders"],
        "partition-by": { "public.orders": ["day(created)", "bucket(16, id)"], "public.users": "region" },
        "sync-interval": "3s",
        "batch-size": 5,
        "compact-interval": "9s",
        deletes: "vectors",
        "keep-snapshots": 7,
        "retained-wal-warning": "2GiB",
      },
      {
        ...STREAM,
        namespace: "topics",
        source: { kafka: { "bootstrap.servers": "127.0.0.1:1", topics: "t", "sasl.password": "dummy", retries: 2 } },
        "guess-types": true,
      },
    ],
    "failover-groups": [
      {
        ...JOB,
        ...SCOPED,
        ...replica,
        primary: "a",
        secondary: "b",
        commit: "synchronous",
        timeout: "9s",
        endpoint: { token: "dummy", clients: [{ id: "spark", secret: "dummy" }], "vend-credentials": true },
      },
    ],
    extracts: [
      {
        ...ROUTE,
        tables: {
          "sales.orders": { where: "id > 1", columns: ["id", "note"], mask: { id: "hash" } },
          "sales.users": { "drop-columns": "name" },
        },
        "mask-key": "a key for the console's test",
        writable: true,
        "format-version": 3,
        reconcile: "9m",
      },
    ],
  };
}

/** Lists and maps add nothing to a path, so each value is tried as one. */
function has(value: unknown, path: string[]): boolean {
  const [key = "*", ...rest] = path;
  if (key === "*" || typeof value !== "object" || value === null) return key === "*" && value !== undefined;
  return Object.entries(value).some(([name, inner]) => has(inner, name === key ? rest : path));
}

test("an object with every field set is shown in full, and is saved unchanged", async ({ user, service }) => {
  for (const name of ["a", "b"]) await service.addLocalCatalog(name);
  const objects = fullObjects(service.folder);
  for (const { kind, paths } of await fieldsByKind(service)) {
    const isSet = (path: string) => objects[kind]?.some((object) => has(object, path.split(".")));
    expect(
      paths.filter((path) => !isSet(path)),
      `fields that this test's ${kind} lack`,
    ).toEqual([]);

    for (const [index, fields] of (objects[kind] ?? []).entries()) {
      const name = `${kind}-${index}`;
      const { status, ...stored } = await service.send("POST", kind, { name, ...fields });
      const isJob = status !== undefined;
      await openForm(user, kind, name, isJob ? `${kind}/${name}?tab=settings&` : undefined);
      if (name === "streams-0") await user.inspect("full-form");
      const saving = user.page.waitForRequest((request) => request.method() === "PUT");
      await user.finish("Save");
      expect({ ...(await saving).postDataJSON(), revision: stored.revision }).toEqual(stored);
      expect({ ...(await service.get(`${kind}/${name}`)), status: undefined }).toEqual(stored);
      if (!isJob || index > 0) continue;
      const settings = user.main.getByRole("region", { name: "Settings in force" });
      await expect(settings.getByRole("definition").filter({ hasText: /Not set|default/ })).toHaveCount(
        kind === "streams" ? 2 : 0,
      );
      await expect(settings).not.toContainText("dummy");
      // So that the next job is free to write the same tables.
      await service.send("DELETE", `${kind}/${name}`);
    }
  }
});

test("limits, a check schedule and a group's clients are set, refused at their field, and shown", async ({
  user,
  service,
}) => {
  for (const name of ["a", "b"]) await service.addLocalCatalog(name);
  await service.post("replications", { name: "copy", source: "a", target: "b", include: ["sales.*"] });
  await user.page.goto(`${service.url}/replications/copy?tab=settings`);
  await expect(user.main).toContainText("Grace period7d (default)");
  await user.link("Edit copy").click();
  await unfold(user);
  await user.fill("Bandwidth", "5MiB");
  await user.fill("Check every", "weekly");
  await user.choose("Check depth", "Every byte");
  await user.fill("Poll period (ms)", "12345678901234");
  await user.dialog.locator("summary").click();
  for (const [name, mended] of Object.entries({ "Poll period (ms)": "250", "Check every": "2d" })) {
    await user.button("Save", user.dialog).click();
    const input = user.dialog.getByRole("textbox", { name });
    await expect(input).toHaveAttribute("aria-invalid", "true");
    await expect(input).toBeFocused();
    await input.fill(mended);
    await expect(input).not.toHaveAttribute("aria-invalid", "true");
  }
  await user.finish("Save");
  const changed = { limits: { bandwidth: "5MiB" }, check: { every: "2d", depth: "bytes" }, "poll-ms": 250 };
  expect(await service.get("replications/copy")).toMatchObject(changed);
  await expect(user.main).toContainText("Bandwidth5MiB");
  await user.inspect("settings-in-force");

  const endpoint = { clients: ["old", "kept"].map((id) => ({ id, secret: `secret of ${id}` })) };
  await service.send("DELETE", "replications/copy");
  await service.post("failover-groups", { name: "lake", primary: "a", secondary: "b", endpoint, start: true });
  await expect(() => service.post("failover-groups/lake/failover", { to: "b" })).toPass();
  await service.post("failover-groups/lake/stop", {});
  await user.page.goto(`${service.url}/failover-groups/lake?failover-group=lake`);
  await expect(user.dialog.getByRole("combobox", { name: "Primary" })).toHaveValue("b");
  await expect(user.dialog.getByRole("combobox", { name: "Secondary" })).toHaveValue("a");
  await unfold(user);
  await user.button("Remove client 1", user.dialog).click();
  await user.button("Add client", user.dialog).click();
  const added = user.dialog.getByRole("group", { name: "Client 2" });
  await user.fill("Client id", "new", added);
  await added.getByLabel("Client secret").fill("secret of new");
  await user.finish("Save");
  await service.post("failover-groups/lake/start", {});
  async function isLetIn(id: string) {
    const body = new URLSearchParams({
      grant_type: "client_credentials",
      client_id: id,
      client_secret: `secret of ${id}`,
    });
    return (await fetch(`${service.url}/iceberg/lake/v1/oauth/tokens`, { method: "POST", body })).ok;
  }
  await expect.poll(() => Promise.all(["old", "kept", "new"].map(isLetIn))).toEqual([false, true, true]);
  expect(await service.get("failover-groups/lake")).toMatchObject({ status: { group: { primary: "b" } } });
});
