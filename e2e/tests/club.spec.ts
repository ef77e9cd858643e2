import type { Page } from "@playwright/test";
import { choose, expect, inspect, menu, open, PHONE, press, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

async function seek(page: Page, opponent: string, side: string): Promise<void> {
  await open(page, "/play");
  await choose(page, "opponent", opponent);
  await choose(page, "clock", "900+10");
  await choose(page, "side", side);
}

test("two people play through a reconnect to a rated result that both profiles show", async ({ member }) => {
  const [vera, judit] = [new Table(await member("Vera")), new Table(await member("Judit", PHONE))];
  await seek(vera.page, "anyone", "white");
  await press(vera.page, "Find an opponent");
  await expect(vera.page.locator(".tray")).toContainText("Looking for an opponent");
  await open(judit.page, "/");
  await expect(judit.page.locator(".seeks")).toContainText("Rated rapid · 15+10 · Vera plays White");
  await inspect(judit.page, "lobby");
  await press(judit.page, "Accept");

  await vera.play("e2e4");
  await judit.play("e7e5");
  await judit.page.context().setOffline(true);
  await expect(judit.headline).toHaveText("Reconnecting…");
  await vera.play("f1c4");
  await expect(vera.page.getByText("You can claim the game in")).toBeVisible();
  await vera.drag("d1", "h5");
  await vera.drag("h5", "f7");
  await expect(vera.page.locator(".pieces .white.queen")).toHaveAttribute("data-square", "f7");
  await judit.page.context().setOffline(false);
  await expect(judit.moves).toHaveCount(3);

  await judit.page.getByLabel("Write a message").fill("<b>back</b> & ready");
  await judit.page.keyboard.press("Enter");
  await expect(vera.page.getByRole("log")).toHaveText("Judit <b>back</b> & ready");
  await judit.cell("b8").hover();
  await judit.page.mouse.down({ button: "right" });
  await judit.cell("c6").hover();
  await judit.page.mouse.up({ button: "right" });
  await judit.cell("c4").click({ button: "right" });
  await expect(judit.page.locator(".shapes path")).toHaveCount(2);
  await inspect(judit.page, "game-people");
  await judit.play("b8c6");
  await expect(judit.moves).toHaveCount(5);
  await judit.play("g8f6");
  await expect(judit.headline).toContainText("White wins by checkmate");

  for (const [{ page }, name, rating, tally] of [
    [vera, "Vera", "1520?", "100"],
    [judit, "Judit", "1480?", "001"],
  ] as const) {
    await page.locator(".seat.near").getByRole("link").click();
    await expect(page.getByRole("heading", { name, exact: true })).toBeVisible();
    await expect(page.locator(".standings")).toContainText(`Rapid${rating}`);
    await expect(page.getByRole("row", { name: "Overall" })).toHaveText(`Overall${tally}`);
  }
  await inspect(vera.page, "profile");
  await vera.page.getByRole("link", { name: "Players" }).click();
  await expect(vera.page.locator(".names .member")).toHaveText(["Judit", "Vera"]);
  await inspect(vera.page, "players");
});

test("a link starts a Chess960 game, which is paused, drawn and played again", async ({ member }) => {
  const [vera, judit] = [new Table(await member("Vera")), new Table(await member("Judit"))];
  await seek(vera.page, "friend", "white");
  await vera.page.getByText("Chess960, a position").click();
  await vera.page.getByRole("checkbox", { name: "Chess960" }).check();
  await press(vera.page, "Make a link");
  await open(judit.page, await vera.page.getByLabel("Send this link").inputValue());
  await inspect(vera.page, "invitation");
  await press(judit.page, "Accept");
  await vera.play("e2e4");
  await judit.play("e7e5");
  await expect(vera.page.locator(".terms")).toContainText("Chess960");

  for (const [request, answer, outcome] of [
    ["Pause", "Accept the pause", "Paused by agreement"],
    ["Ask to play on", "Play on", "Your move"],
    ["Draw", "Accept the draw", "Draw by agreement"],
    ["Rematch", "Accept the rematch", "White to move"],
  ]) {
    await press(vera.page, request);
    await press(judit.page, answer);
    await expect(vera.headline).toContainText(outcome);
  }
  await judit.awaitTurn();
});

test("a challenge from a profile reaches its member on any page", async ({ member }) => {
  const [vera, judit] = [await member("Vera"), await member("Judit", PHONE)];
  await open(judit, "/players");
  await open(vera, "/@/judit");
  await vera.getByRole("link", { name: "Challenge" }).click();
  await press(vera, "Send the challenge");
  await expect(judit.locator(".tray")).toContainText("Vera challenges you");
  await press(judit, "Decline");
  await expect(vera.locator(".tray")).toHaveText("Judit declined your challenge.");
});

test("an admin suspends a member in the middle of a game", async ({ member }) => {
  const [admin, table] = [await member("Wolfgang", { admin: true }), await Table.againstEngine(await member("Vera"))];
  await table.play("e2e4");
  await expect(table.moves).toHaveCount(2);
  await open(admin, "/");
  await menu(admin, "Admin");
  await admin.getByLabel("A new board's name").fill("Hall");
  await press(admin, "Register the board");
  await expect(admin.getByLabel("The token for")).toHaveValue(/^\w{32}$/);
  await expect(admin.locator(".rows").last()).toContainText("Hall");
  await inspect(admin, "admin");

  await admin.getByRole("link", { name: "Members" }).click();
  await inspect(admin, "admin-members");
  await admin.getByLabel("Find a member").fill("ver");
  await press(admin, "Search");
  await expect(admin.locator(".rows > li")).toHaveCount(1);
  await press(admin, "Suspend");
  await expect(table.page.getByRole("button", { name: "Resign" })).toHaveCount(0);
  await expect(table.page.locator(".playable")).toHaveCount(0);
  await table.page.reload();
  await expect(table.page.getByRole("banner").getByRole("link", { name: "Log in" })).toBeVisible();

  await admin.getByRole("link", { name: "Games", exact: true }).click();
  await inspect(admin, "admin-games");
  admin.on("dialog", (dialog) => dialog.accept());
  await press(admin, "Abort");
  await expect(table.headline).toHaveText("Game aborted");
  await admin.getByRole("link", { name: "Chat" }).click();
  await inspect(admin, "admin-chat");
  await admin.getByRole("link", { name: "Audit log" }).click();
  await expect(admin.locator(".rows")).toContainText("suspended Vera");
  await inspect(admin, "admin-audit");
});

test("a member changes their settings, takes their data and leaves", async ({ site, member }) => {
  const page = await member("Vera");
  await open(page, site.command(["user", "reset-link", "Vera"]));
  await inspect(page, "reset");
  await page.getByLabel("Password").fill("a new password");
  await press(page, "Set the password");
  await page.getByRole("heading", { name: "Welcome, Vera" }).waitFor();

  await open(page, "/settings");
  await choose(page, "colours", "green");
  await page.getByLabel("What is it for?").fill("My bot");
  await press(page, "Create a token");
  await expect(page.getByLabel("Your new token")).toHaveValue(/^\w{32}$/);
  await expect(page.getByText("Chrome on Linux")).toBeVisible();
  await inspect(page, "settings");
  await open(page, "/settings");
  await expect(page.getByRole("main")).toHaveClass("colours-green");
  const data = await (await page.request.get("/account/export")).json();
  expect(data).toMatchObject({
    profile: { name: "Vera" },
    account: { tokens: [{ description: "My bot" }] },
    games: [],
  });

  page.on("dialog", (dialog) => dialog.accept());
  await page.getByLabel("Your password, to confirm").fill("a new password");
  await press(page, "Delete my account");
  await page.getByRole("link", { name: "Sign up to play" }).waitFor();
  expect((await page.request.get("/@/Vera")).status()).toBe(404);
});
