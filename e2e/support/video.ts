import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "./fixtures.ts";
import { Robot } from "./robot.ts";

interface Fixtures {
  /** Restarts the site with these `KEMPELEN_` variables. */
  restartWith: (settings: Record<string, string>) => Promise<void>;
  /** Starts the real bridge program, with these lines as its camera's settings. */
  filmedRobot: (camera: string) => Promise<Robot>;
}

async function withVariables(variables: Record<string, string>, work: () => Promise<void>): Promise<void> {
  const original = process.env;
  process.env = { ...original, ...variables };
  await work().finally(() => {
    process.env = original;
  });
}

export const test = base.extend<Fixtures>({
  // Without these, Chromium makes no WebRTC connection on a machine that has only loopback.
  launchOptions: [
    ({ launchOptions }, use) =>
      use({ ...launchOptions, args: ["--allow-loopback-in-peer-connection", "--use-fake-ui-for-media-stream"] }),
    { scope: "worker" },
  ],
  restartWith: ({ site }, use) =>
    use(async (settings) => {
      await site.crash();
      await withVariables(settings, () => site.start());
    }),
  filmedRobot: async ({ site }, use) => {
    let robot: Robot | undefined;
    await use(async (camera) => {
      const settings = join(site.folder, "bridge.toml");
      writeFileSync(settings, `[camera]\n${camera}\n`);
      await robot?.crashBridge();
      const started = robot ?? new Robot(site);
      robot = started;
      await withVariables({ KEMPELEN_BRIDGE_CONFIG: settings }, () => started.startBridge());
      await expect.poll(async () => (await fetch(`${site.url}/live`)).text()).toContain("Hall");
      return started;
    });
    await robot?.remove();
  },
});
