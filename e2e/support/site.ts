import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const PASSWORD = "correct horse";

export function program(name: string): string {
  return resolve(process.env.KEMPELEN_PROGRAMS ?? join(import.meta.dirname, "../../target/debug"), name);
}

export async function kill(child: ChildProcess | undefined, signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
  if (child?.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, "close");
  }
}

/** The real server, on a free loopback port, with a data folder of its own. */
export class Site {
  readonly folder = mkdtempSync(join(tmpdir(), "kempelen-e2e-"));
  url = "http://127.0.0.1:0";
  setupLink = "";
  private server?: ChildProcess;

  /** After a crash it comes back on the same port. */
  async start(): Promise<void> {
    const server = spawn(program("kempelen"), ["serve", "--listen", new URL(this.url).host], {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "inherit"],
      env: { ...process.env, KEMPELEN_LOG: "warn", KEMPELEN_SIMULATOR_SPEED: "10" },
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      const url = line.match(/http:\S+/)?.[0] ?? "";
      if (line.includes("running at")) {
        this.url = url;
        return;
      }
      this.setupLink = url;
    }
    throw new Error("the server ended before it was ready");
  }

  async crash(): Promise<void> {
    await kill(this.server);
  }

  /** Runs a `kempelen` command beside the server, and returns what it prints. */
  command(words: string[], input = ""): string {
    return execFileSync(program("kempelen"), words, { cwd: this.folder, input, encoding: "utf8" }).trim();
  }

  async remove(): Promise<void> {
    await this.crash();
    rmSync(this.folder, { recursive: true });
  }
}
