import { defineConfig } from "@playwright/test";
import { installed } from "./support/browsers.ts";

export default defineConfig({
  testDir: "tests",
  // Generous, because the programs are debug builds and the machine may be busy. No test asserts a speed.
  timeout: 240_000,
  expect: { timeout: 90_000 },
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 90_000,
    // Requests that pass through one cannot be held back or failed by a test.
    serviceWorkers: "block",
    // With neither, it is Playwright's own.
    launchOptions: { executablePath: process.env.CHROMIUM ?? installed("chromium", "chromium-browser") },
  },
});
