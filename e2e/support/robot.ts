import { type ChildProcessByStdio, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { test as base } from "./fixtures.ts";
import { kill, program, type Site } from "./site.ts";

type Piped = ChildProcessByStdio<Writable, Readable, null>;

/** A simulated robot on a pty, and the real bridge program driving it. */
export class Robot {
  private readonly simulator: Piped;
  private readonly lines: AsyncIterator<string>;
  private readonly token: string;
  private bridge?: Piped;
  private port?: string;

  constructor(private readonly site: Site) {
    this.token = site.command(["board", "add", "Hall"]);
    this.simulator = this.run(["simulate", "--speed", "20"]);
    this.lines = createInterface(this.simulator.stdout)[Symbol.asyncIterator]();
  }

  async startBridge(...flags: string[]): Promise<void> {
    this.port ??= (await this.lines.next()).value as string;
    const { url } = this.site;
    this.bridge = this.run([
      "run",
      "--server",
      url,
      "--token",
      this.token,
      "--port",
      this.port,
      "--journal",
      "journal",
      ...flags,
    ]);
    this.bridge.stdout.resume();
  }

  async crashBridge(): Promise<void> {
    await kill(this.bridge);
  }

  /** Freezes the bridge with its socket open, or lets it go on. */
  freezeBridge(isFrozen: boolean): void {
    this.bridge?.kill(isFrozen ? "SIGSTOP" : "SIGCONT");
  }

  /** Moves pieces as a person would: `e2 e4`, `d5 off` or `Q e8`. */
  async byHand(...actions: string[]): Promise<void> {
    this.simulator.stdin.write(actions.map((action) => `${action}\n`).join(""));
    await this.report();
  }

  /** Where the pieces physically are, by the simulator's own geometry. */
  async report(): Promise<{ board: string; collisions: number }> {
    this.simulator.stdin.write("report\n");
    return JSON.parse((await this.lines.next()).value);
  }

  async remove(): Promise<void> {
    await Promise.all([this.crashBridge(), kill(this.simulator)]);
  }

  private run(words: string[]): Piped {
    const options = { cwd: this.site.folder };
    return spawn(program("kempelen-bridge"), [...words, "--robot", "knightr0"], {
      ...options,
      stdio: ["pipe", "pipe", "ignore"],
    });
  }
}

export const test = base.extend<{ robot: Robot }>({
  robot: async ({ site }, use) => {
    const robot = new Robot(site);
    await robot.startBridge();
    await use(robot);
    await robot.remove();
  },
});
