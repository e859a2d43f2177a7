import { expect, test } from "@playwright/test";
import { nameBehind, renamingOf } from "../src/recovery/renaming";

test("a restore that is repeated has the name that was typed", () => {
  for (const scopes of [["sales.a", "sales.b"], ["sales.a", "stock.*"], ["stock.*", "sales.a"], ["sales.*"]]) {
    for (const name of ["back.*", "back.*_data", "back.a_*"]) {
      expect(nameBehind(renamingOf(scopes, name).rename ?? {})).toBe(name);
    }
  }
  expect(nameBehind({})).toBe("");
});
