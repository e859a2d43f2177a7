import { expect } from "@playwright/test";
import { ADMIN_TOKEN } from "./service";
import { test } from "./user";

test("a stream shows its stages, names the keys that differ, and loads a table again", async ({ user, service }) => {
  const { uri, sql } = await service.startSource("postgres");
  await sql("CREATE TYPE size AS ENUM ('s'); CREATE TABLE items (id int PRIMARY KEY, size size)");
  await sql("INSERT INTO items VALUES (1, 's'), (2, NULL)");
  await service.serve();
  await service.addLocalCatalog("lake");
  await user.page.goto(`${service.url}/streams`);
  await user.signIn(ADMIN_TOKEN);

  await user.link("New stream").click();
  await user.fill("Name", "app");
  await user.fill("URI", uri);
  await user.dialog.getByRole("combobox", { name: "Tables" }).fill("public.*");
  await user.choose("Target", "lake");
  await user.fill("Namespace", "app");
  await user.inspect("stream-form");
  await user.finish("Create");
  await expect(user.row("Tables", "app.items")).toContainText("Current");

  const before = Number(/\d+/.exec(await user.figure("Published").innerText()));
  await sql("INSERT INTO items SELECT generate_series(3, 9)");
  await expect(user.figure("Published")).toContainText(`${before + 7}Changes`);
  for (const stage of ["Read", "Staged", "Compacted"]) await expect(user.figure(stage)).toContainText(/Last: \d/);
  await user.inspect("stream");

  // The log says nothing of a renamed label.
  await sql("ALTER TYPE size RENAME VALUE 's' TO 'small'");
  await user.openTab("Consistency");
  await user.button("Run a check").click();
  await expect(user.row("Results", "Inconsistent")).toContainText("id=1");
  await user.inspect("stream-check");

  await user.openTab("Tables");
  await user.button("Resync app.items").click();
  await user.finish("Resync");
  await user.openTab("Operations");
  await expect(user.row("Operations", "REPLACE")).toContainText("Replicated");
  await user.openTab("Consistency");
  await user.button("Run a check").click();
  await expect(user.main).toContainText("0 of 1 table faulty");

  await user.button("Stop").click();
  await expect(user.main).toContainText(/PostgreSQL keeps .*B of log for this stream/);
  await user.link("Edit app").click();
  await expect(user.dialog.getByRole("textbox", { name: "URI" })).toHaveValue(/:\*+@/);
  await user.finish("Save");
  await user.inspect("stream-stopped");
  await user.goTo("Overview");
  await expect(user.main).toContainText("app is stopped");
  await user.inspect("overview-stream");
});
