import type { Page } from "@playwright/test";
import { expect, hydrated, inspect, menu, open, test } from "../support/fixtures.ts";
import { PASSWORD } from "../support/site.ts";

async function submit(page: Page, button: string, name: string, password = PASSWORD): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("main").getByRole("button", { name: button }).click();
}

test("the printed link creates the admin, once", async ({ site, visitor }) => {
  const page = await visitor();
  await open(page, site.setupLink);
  await inspect(page, "setup");
  await submit(page, "Create the admin", "Wolfgang");
  await expect(page.getByRole("heading", { name: "Welcome, Wolfgang" })).toBeVisible();

  await open(page, site.setupLink);
  await expect(page.getByLabel("Password")).toHaveCount(0);
  await expect(page.getByRole("main").getByRole("alert")).toContainText("This link has been used");
});

for (const javaScriptEnabled of [true, false]) {
  test(`logging out and in works with scripts ${javaScriptEnabled ? "on" : "off"}`, async ({ member }) => {
    const page = await member("Vera", { javaScriptEnabled });
    const ready = () => (javaScriptEnabled ? hydrated(page) : page.waitForLoadState());
    await page.goto("/");
    await menu(page, "Log out");
    await expect(page.getByRole("link", { name: "Log in" })).toBeVisible();
    await page.goto("/login");
    await ready();
    await submit(page, "Log in", "vera", "not her password");
    await expect(page.getByRole("alert")).toHaveText("Wrong name or password.");
    await submit(page, "Log in", "vera ");
    await expect(page.getByRole("heading", { name: "Welcome, Vera" })).toBeVisible();
  });
}

test("a visitor's pages are accessible, and keep the chosen theme", async ({ visitor }) => {
  const page = await visitor();
  for (const [name, path] of Object.entries({ home: "/", login: "/login", missing: "/no/such/page" })) {
    await open(page, path);
    await inspect(page, name);
  }
  await open(page, "/signup");
  await submit(page, "Sign up", "<b>Vera</b>");
  await expect(page.getByRole("alert")).toContainText("only the letters");
  await inspect(page, "signup");

  await menu(page, "Light or dark");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
