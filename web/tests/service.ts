import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const ROOT = resolve(import.meta.dirname, "../..");
const PROGRAM = process.env.SERAC_BIN ?? join(ROOT, "build/serac");

export const ADMIN_TOKEN = "console-test-token";

/** The real program, with state, tables and home in a scratch folder. */
export class Service {
  readonly folder = mkdtempSync(join(tmpdir(), "serac-console-"));
  url = "";
  stop = () => Promise.resolve();

  private readonly env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    TMPDIR: this.folder,
    SERAC_TOKEN: ADMIN_TOKEN,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
  };

  serve() {
    return this.start("serve", "--state", join(this.folder, "state"));
  }

  serveDemo() {
    return this.start("demo", "--serve");
  }

  writeTables(action: "create" | "append") {
    const script = join(import.meta.dirname, "sample_tables.py");
    execFileSync(join(ROOT, ".envs/test/bin/python"), [script, action, this.folder], { env: this.env });
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  private async start(...command: string[]) {
    const child = spawn(PROGRAM, [...command, "--listen", "127.0.0.1:0"], {
      env: this.env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const closed = once(child, "close");
    this.stop = async () => {
      child.kill();
      await closed;
    };
    const log: string[] = [];
    this.url = await new Promise((listening, failed) => {
      createInterface(child.stderr).on("line", (line) => {
        log.push(line);
        if (line.includes('"listening"')) listening((JSON.parse(line) as { url: string }).url);
      });
      closed.then(() => failed(new Error(`serac ended before it listened:\n${log.join("\n")}`)), failed);
    });
  }
}
