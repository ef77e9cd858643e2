import type { Page } from "@playwright/test";
import { choose, expect, inspect, open, PHONE, press, secondTab, test } from "../support/fixtures.ts";
import { PASSWORD } from "../support/site.ts";
import { Table } from "../support/table.ts";

/** Does something that saves at once, and waits until it has. */
async function saved(page: Page, change: () => Promise<void>): Promise<void> {
  await Promise.all([page.waitForResponse(/\/form\//), change()]);
}

test("tabs that were asleep, or opened later, learn that a game has begun", async ({ member }) => {
  const [vera, judit] = [await member("Vera", PHONE), await member("Judit")];
  let isAsleep = false;
  await vera.routeWebSocket(/socket\/member/, (socket) => {
    socket.connectToServer().onMessage((message) => socket.send(isAsleep ? "{}" : message));
  });
  await open(vera, "/@/judit");
  await vera.getByRole("link", { name: "Challenge" }).click();
  await choose(vera, "clock", "900+10");
  await choose(vera, "side", "white");
  await press(vera, "Send the challenge");
  await expect(vera.locator(".tray")).toContainText("Waiting for Judit");
  isAsleep = true;
  await open(judit, "/players");
  await press(judit, "Accept");
  await judit.locator(".game").waitFor();

  isAsleep = false;
  await vera.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  await new Table(vera).awaitTurn();
  const later = await secondTab(vera, "/players");
  await expect(later.locator(".tray")).toContainText("A game of yours has begun");
  await inspect(later, "game-begun");
  await later.getByRole("link", { name: "A game of yours has begun" }).click();
  await new Table(later).play("e2e4");
  await expect(new Table(judit).moves).toHaveCount(1);
  await expect(later.locator(".tray")).toBeEmpty();
});

test("a page says that its session has ended, and cannot act for the next login", async ({ site, member }) => {
  const old = await member("Vera");
  await open(old, "/settings");
  await old.getByLabel("What is it for?").fill("Vera's bot");
  const other = await secondTab(old, "/");
  await other.getByLabel("Menu").click();
  await press(other, "Log out");
  await expect(old.locator(".tray")).toContainText("You are no longer logged in on this page.");
  await inspect(old, "session-ended");

  site.command(["user", "add", "Judit", "--password-stdin"], PASSWORD);
  await expect(await other.request.post("/form/log-in", { form: { name: "Judit", password: PASSWORD } })).toBeOK();
  await press(old, "Create a token");
  await expect(old.getByText("Someone else has logged in in this browser")).toBeVisible();
  await expect(old.getByLabel("What is it for?")).toHaveValue("Vera's bot");
  const data = await (await other.request.get("/account/export")).json();
  expect(data).toMatchObject({ profile: { name: "Judit" }, account: { tokens: [] } });
});

test("an old settings tab changes only what is changed in it", async ({ member }) => {
  const old = await member("Vera");
  await open(old, "/settings");
  const newer = await secondTab(old, "/settings");
  await saved(newer, () => choose(newer, "colours", "green"));
  await saved(old, () => old.getByLabel("Show coordinates").uncheck());
  await open(newer, "/settings");
  await expect(newer.getByRole("main")).toHaveClass(/colours-green/);
  await expect(newer.getByLabel("Show coordinates")).not.toBeChecked();
});

test("an admin's second tap and stale buttons do no harm", async ({ member }) => {
  const admin = await member("Wolfgang", { admin: true, ...PHONE });
  await member("Vera");
  await open(admin, "/admin/members?q=vera");
  await admin.getByRole("button", { name: "Mute", exact: true }).dblclick({ delay: 150 });
  await expect(admin.getByRole("button", { name: "Muted" })).toBeDisabled();
  await inspect(admin, "admin-muted");

  const other = await secondTab(admin, "/admin/members?q=vera");
  other.on("dialog", (dialog) => dialog.accept());
  await press(other, "Delete");
  await expect(other.getByText("No member has that in their name.")).toBeVisible();
  const namesake = await member("Vera");
  await press(admin, "Make admin");
  await expect(admin.getByRole("main").getByRole("alert")).toContainText(/member|deleted/);
  expect((await namesake.request.get("/admin")).status()).toBe(403);

  await open(admin, "/admin/audit");
  await expect(admin.locator(".rows > li").filter({ hasText: "muted" })).toHaveText([/^muted Vera.*Wolfgang/]);
  await expect(admin.locator(".rows > li").first()).toContainText("created Vera");
  await expect(admin.locator(".rows")).toContainText("deleted Vera (deleted account");
  await inspect(admin, "admin-audit-deleted");
});

test("old archive forms undo neither privacy nor a correction", async ({ member, visitor }) => {
  const [old, stranger] = [await member("Wolfgang", { admin: true }), await visitor()];
  await open(old, "/archive/collections");
  const buffer = Buffer.from('[Event "Cup"] [White "Lind"] [Black "Okoro"] 1. e4 e5 1-0');
  await old.getByLabel(/^File/).setInputFiles({ name: "cup.pgn", mimeType: "text/plain", buffer });
  await press(old, "Import");
  await old.getByRole("link", { name: "See the games" }).click();
  await old.locator(".archive-results").getByRole("link", { name: /Okoro/ }).click();
  await old.getByText("Details").click();
  const [game, newer] = [old.url(), await secondTab(old, old.url())];
  await newer.getByText("Details").click();
  for (const [page, tag, name] of [
    [newer, "White", "Lind, Vera"],
    [old, "Black", "Okoro, Ben"],
  ] as const) {
    await press(page, "Correct the tags");
    await page.getByLabel(tag, { exact: true }).fill(name);
    await saved(page, () => press(page, "Save"));
  }
  await expect(old.locator("h1")).toHaveText("Lind, Vera – Okoro, Ben");
  expect((await stranger.request.get(game)).status()).toBe(200);

  for (const page of [old, newer]) {
    await open(page, "/archive/collections");
    await page.getByText("Rename, share or delete").click();
  }
  await newer
    .locator(".archive-collection")
    .getByLabel(/^Public/)
    .uncheck();
  await saved(newer, () => press(newer, "Save"));
  await old.locator(".archive-collection").getByLabel("Name").fill("The cup");
  await press(old, "Save");
  await expect(old.locator(".archive-collection")).toContainText(/The cup.*Private/);
  expect((await stranger.request.get(game)).status()).toBe(404);
});
