import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { atBothSizes, choose, expect, inspect, open, PHONE, press, secondTab, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

const cell = (page: Page, square: number | string) => page.locator(`[role=gridcell][data-square="${square}"]`);

async function tap(page: Page, ...squares: number[]): Promise<void> {
  for (const square of squares) {
    await cell(page, square).click();
  }
}

async function fromPosition(page: Page, fen: string): Promise<Table> {
  await open(page, "/checkers");
  await page.getByRole("combobox", { name: "Engine" }).selectOption("2");
  await choose(page, "side", "black");
  await page.getByText("From a position", { exact: true }).click();
  await page.getByLabel("Start position").fill(fen);
  await press(page, "Play");
  await page.locator(".game[data-link=live]").waitFor();
  return new Table(page);
}

test("two members finish a rated game on phones, and review it", async ({ member, visitor }) => {
  test.slow();
  const [vera, bo] = [await member("Vera", PHONE), await member("Bo", PHONE)];
  await open(vera, "/");
  await vera.getByRole("link", { name: "Checkers is played here too" }).click();
  await choose(vera, "opponent", "anyone");
  await choose(vera, "side", "black");
  await press(vera, "Find an opponent");
  await open(bo, "/");
  await expect(bo.locator(".seeks")).toBeHidden();
  await open(bo, "/checkers");
  await inspect(bo, "checkers-home");
  await bo.locator(".seeks").getByRole("button").click();
  await bo.locator(".game").waitFor();
  await expect(vera.locator(".headline")).toHaveText("Your move");

  const tables = [new Table(vera), new Table(bo)];
  const watcher = await visitor();
  await open(watcher, vera.url());
  await cell(vera, 11).tap();
  await cell(vera, 15).tap();
  await tables[1].awaitTurn();
  await tables[1].type("22-18");
  await tables[0].awaitTurn();
  await tap(vera, 9);
  await expect(vera.locator(".game .notice")).toContainText("A capture must be made");
  await expect(cell(vera, 15)).toHaveAccessibleName("15, black man, must capture");
  await inspect(vera, "checkers-game");

  // Each takes the first move that the board offers, until the game is over.
  for (let ply = 2; !(await vera.locator(".headline.over").count()); ply++) {
    const { page } = tables[ply % 2];
    await tables[ply % 2].type("m");
    const [, from, to] = (await page.locator(".game .notice").innerText()).match(/^(\d+) to (\d+)/) ?? [];
    await tap(page, Number(from));
    for (let square = to; (await tables[ply % 2].moves.count()) === ply; ) {
      await tap(page, Number(square));
      square = (await page.locator(".cells .target").count())
        ? ((await page.locator(".cells .target").first().getAttribute("data-square")) ?? "")
        : square;
    }
    await expect(tables[(ply + 1) % 2].moves).toHaveCount(ply + 1);
    await expect(tables[(ply + 1) % 2].headline).toHaveText(/Your move|wins|Draw/);
    await expect(tables[0].moves).toHaveCount(ply + 1);
  }
  await expect(watcher.locator(".headline")).toContainText(/wins|Draw/);
  await expect(vera.locator(".seat.near .change")).toBeVisible();
  await inspect(bo, "checkers-over");

  await vera.getByRole("link", { name: "Review" }).click();
  await vera
    .getByRole("button", { name: /was better/ })
    .first()
    .click({ timeout: 60_000 });
  await expect(vera.locator(".checkers-notation .bracket").first()).toBeVisible();
  await expect(vera.locator(".checkers-engine li").first()).toBeVisible();
  await inspect(vera, "checkers-review");
  await open(vera, "/@/Vera");
  await expect(vera.locator(".standings .card", { hasText: "Checkers" })).toContainText("1 game");
  await inspect(vera, "checkers-profile");
});

atBothSizes((size) => {
  test("a multiple jump is taken by its end, step by step, or by keyboard", async ({ member }) => {
    const page = await member("Vera", size);
    let table = await fromPosition(page, "B:W6,14,32:B2");
    await page.mouse.move(0, 0);
    await cell(page, 2).hover();
    await page.mouse.down();
    await cell(page, 18).hover();
    await page.mouse.up();
    await expect(table.moves.first()).toHaveText("2x18");

    table = await fromPosition(page, "B:W6,7,14,15,32:B2");
    const tab = await secondTab(page, page.url());
    await tap(page, 2, 18);
    await expect(page.locator(".game .notice")).toContainText("more than one way");
    await tap(page, 11);
    await expect(page.locator(".piece.jumped")).toHaveAttribute("data-square", "7");
    await page.screenshot({ path: process.env.SCREENSHOTS && `screenshots/checkers-jump-${size.viewport?.width}.png` });
    await cell(tab, 2).focus();
    await tab.keyboard.press("Enter");
    for (const square of [9, 18]) {
      await cell(tab, square).focus();
      await tab.keyboard.press("Enter");
    }
    await expect(table.moves.first()).toHaveText("2x9x18");
    await expect(page.locator(".piece.jumped")).toHaveCount(0);
  });
});

test("PDN is uploaded, found by player and position, replayed and exported", async ({ site, member }) => {
  const page = await member("Vera", { ...PHONE, admin: true });
  const file = join(site.folder, "club.pdn");
  const game = '[Black "MF Tinsley"]\n[White "<b>Rex"]\n1. 11-15 {Best} 23-18 (22-18) 2. 8-11 1-0\n\n';
  writeFileSync(file, `${game}[Black "Bad"]\n1. 11-18 *\n\n[GameType "20"]\n1. 32-28 *`);
  await open(page, "/archive/collections");
  await page.locator("input[type=file]").setInputFiles(file);
  await press(page, "Import");
  await expect(page.locator(".archive-job")).toContainText("1 imported, 0 duplicates, 2 rejected");
  await expect(page.locator(".archive-job")).toContainText("international draughts");
  await page.getByRole("link", { name: "See the games" }).click();
  await page.getByLabel("Player").fill("Marion Tinsley");
  await press(page, "Search");
  await expect(page).toHaveURL(/Marion/);
  await inspect(page, "checkers-archive");
  await page.getByText("MF Tinsley – <b>Rex").click();
  await press(page, "Next move");
  await expect(page.locator(".checkers-notation")).toHaveText(/11-15.*Best.*23-18.*\(.*22-18.*\).*8-11/);
  await page.getByRole("link", { name: "Games from here" }).click();
  await expect(page.getByRole("status").filter({ hasText: "1 game" })).toBeVisible();
  expect(await (await page.request.get("/api/checkers/export?player=rex")).text()).toContain("11-15 {Best}");
  expect(site.command(["export"])).toBe("");
});

test("the analysis board outlives a reload and a failing network, until an admin turns checkers off", async ({
  member,
}) => {
  const [page, admin] = [await member("Vera"), await member("Wolfgang", { admin: true })];
  await open(page, "/checkers/analysis");
  await page.route("**/data/checkers-evaluation*", (route) => route.abort());
  await tap(page, 11, 15, 22, 18);
  await expect(page.locator(".checkers-engine")).toContainText("The server cannot be reached");
  await page.unrouteAll();
  await press(page, "Try again");
  await expect(page.locator(".checkers-engine li")).toHaveText([/15x22/]);
  await open(page, "/checkers/analysis");
  await expect(page.locator(".checkers-notation [aria-current]")).toHaveText("22-18");
  await page.getByLabel("Paste a position").fill("B:W33:B1");
  await press(page, "Load");
  await expect(page.getByRole("alert").filter({ hasText: "is not a square" })).toBeVisible();
  await expect(page.getByLabel("Paste a position")).toHaveValue("B:W33:B1");
  await inspect(page, "checkers-analysis");

  await open(admin, "/admin");
  await admin.getByLabel("Offer checkers").click();
  await expect(admin.getByLabel("Offer checkers")).not.toBeChecked();
  await expect(async () => {
    await open(page, "/");
    await expect(page.getByText("Checkers")).toHaveCount(0, { timeout: 100 });
  }).toPass();
  await open(page, "/checkers");
  await expect(page.getByRole("heading")).toHaveText("This club has turned checkers off.");
});
