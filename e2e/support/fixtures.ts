import { AxeBuilder } from "@axe-core/playwright";
import { type BrowserContextOptions, test as base, expect, type Page } from "@playwright/test";
import { PASSWORD, Site } from "./site.ts";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

export const LAPTOP = { viewport: { width: 1280, height: 590 } };

interface Fixtures {
  site: Site;
  /** Opens a new browser with nobody logged in. A script error in any of them fails the test. */
  visitor: (options?: BrowserContextOptions) => Promise<Page>;
  /** Opens a new browser, logged in to a new account. */
  member: (name: string, options?: BrowserContextOptions & { admin?: boolean }) => Promise<Page>;
}

export const test = base.extend<Fixtures>({
  site: async ({}, use) => {
    const site = new Site();
    await site.start();
    await use(site);
    await site.remove();
  },
  visitor: async ({ browser, site }, use) => {
    const pages: Page[] = [];
    const faults: string[] = [];
    await use(async (options) => {
      const page = await (await browser.newContext({ baseURL: site.url, ...options })).newPage();
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => {
        // Refused requests and dropped sockets are logged too, and tests cause those on purpose.
        if (message.type() === "error" && !/Failed to load resource|WebSocket connection/.test(message.text())) {
          faults.push(message.text());
        }
      });
      pages.push(page);
      return page;
    });
    await Promise.all(pages.map((page) => page.context().close()));
    expect(faults).toEqual([]);
  },
  member: async ({ site, visitor }, use) => {
    await use(async (name, { admin, ...options } = {}) => {
      site.command(["user", "add", name, "--password-stdin", ...(admin ? ["--admin"] : [])], PASSWORD);
      const page = await visitor(options);
      await expect(await page.request.post("/form/log-in", { form: { name, password: PASSWORD } })).toBeOK();
      return page;
    });
  },
});

/** Defines the tests once for a phone and once for a small laptop. */
export function atBothSizes(define: (size: BrowserContextOptions) => void): void {
  for (const [name, size] of Object.entries({ phone: PHONE, laptop: LAPTOP })) {
    test.describe(`on a ${name}`, () => define(size));
  }
}

export async function hydrated(page: Page): Promise<void> {
  await page.locator("html[data-hydrated]").waitFor({ state: "attached" });
}

export async function open(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await hydrated(page);
}

export async function secondTab(page: Page, path: string): Promise<Page> {
  const tab = await page.context().newPage();
  await open(tab, path);
  return tab;
}

export async function press(page: Page, name: string | RegExp): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

export async function menu(page: Page, entry: string): Promise<void> {
  await page.getByLabel("Menu").click();
  await page.locator(".menu .card").getByText(entry).click();
}

/** Picks the tile of a radio button. */
export async function choose(page: Page, group: string, value: string): Promise<void> {
  await page.locator(`label:has(input[name="${group}"][value="${value}"])`).click();
}

/** Checks a page's accessibility and width, on a phone and a desktop. `SCREENSHOTS=1` also keeps pictures. */
export async function inspect(page: Page, name: string): Promise<void> {
  const original = page.viewportSize() ?? PHONE.viewport;
  for (const [size, viewport, colorScheme] of [
    ["desktop", { width: 1280, height: 800 }, "dark"],
    ["phone", PHONE.viewport, "light"],
  ] as const) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => Promise.allSettled(document.getAnimations().map((animation) => animation.finished)));
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: `screenshots/${name}-${size}.png`, fullPage: true });
    }
    const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect.soft(grave.map(({ id, nodes }) => `${name} on a ${size}: ${id} in ${nodes[0].html}`)).toEqual([]);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    expect.soft(width, `${name} fits a ${size}`).toBeLessThanOrEqual(viewport.width);
  }
  await page.setViewportSize({ width: 320, height: 600 });
  for (const fontSize of ["125%", ""]) {
    const width = await page.evaluate((fontSize) => {
      document.documentElement.style.fontSize = fontSize;
      return document.documentElement.scrollWidth;
    }, fontSize);
    expect.soft(width, `${name} fits 320 px with text at ${fontSize || "100%"}`).toBeLessThanOrEqual(320);
  }
  await page.setViewportSize(original);
}

export { expect };
