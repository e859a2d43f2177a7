import { AxeBuilder } from "@axe-core/playwright";
import { expect, test as base, type Locator, type Page } from "@playwright/test";
import { Service } from "./service";

/** What a person can do and see: everything is found by its role and name. */
export class User {
  constructor(readonly page: Page) {}

  get dialog() {
    return this.page.getByRole("dialog");
  }

  get main() {
    return this.page.getByRole("main");
  }

  async signIn(token: string) {
    await this.page.getByLabel(/^Token/).fill(token);
    await this.page.keyboard.press("Enter");
  }

  goTo(name: string) {
    return this.page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
  }

  button(name: string, within: Locator = this.main) {
    return within.getByRole("button", { name, exact: true });
  }

  link(name: string) {
    return this.main.getByRole("link", { name, exact: true });
  }

  openTab(name: string) {
    return this.main.getByRole("tab", { name, exact: true }).click();
  }

  fill(name: string, value: string, within: Locator = this.dialog) {
    return within.getByRole("textbox", { name, exact: true }).fill(value);
  }

  async choose(name: string, option: string | RegExp, within: Locator = this.dialog) {
    const input = within.getByRole("combobox", { name, exact: true });
    await input.click();
    await this.page.getByRole("option", { name: option, exact: true }).click();
    await input.blur();
  }

  figure(name: string) {
    return this.main.getByRole("group", { name, exact: true });
  }

  /** Presses a dialog's button, and waits for the dialog to close. */
  async finish(name: string) {
    await this.button(name, this.dialog).click();
    await expect(this.dialog).toBeHidden();
  }

  rows(table: string) {
    return this.page.getByRole("table", { name: table, exact: true }).locator("tbody tr");
  }

  row(table: string, text: string) {
    return this.rows(table).filter({ hasText: text });
  }

  /** Has axe judge the view. With $SCREENSHOTS, also leaves pictures of it in that folder. */
  async inspect(view: string) {
    await expect(this.page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect.soft(serious, `axe on ${view}`).toEqual([]);

    if (!process.env.SCREENSHOTS) return;
    for (const size of [
      { width: 1920, height: 1080 },
      { width: 1280, height: 800 },
    ]) {
      await this.page.setViewportSize(size);
      await this.page.waitForTimeout(300);
      await this.page.screenshot({ path: `${process.env.SCREENSHOTS}/${size.width}/${view}.png` });
    }
  }
}

export const test = base.extend<{ service: Service; user: User }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async service({}, provide) {
    const service = new Service();
    await provide(service);
    await service.remove();
  },

  /** Also fails the test on a script error, an alert, a breach of the content policy or a request to another host. */
  async user({ page, service }, provide) {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => {
      faults.push(`a script ran: ${dialog.message()}`);
      void dialog.dismiss();
    });
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(`${service.url}/`)) faults.push(`requested ${request.url()}`);
    });
    await provide(new User(page));
    expect(faults).toEqual([]);
  },
});
