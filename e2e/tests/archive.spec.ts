import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, inspect, open, press, test } from "../support/fixtures.ts";

const GAMES = `
[Event "Harbour Cup"] [Date "2024.05.17"] [White "Lind, Vera"] [Black "Müller, Ida"] [WhiteElo "2105"] [BlackElo "1980"]
{ The last round. } 1. Nf3 { [%clk 0:10:00] } c5 { [%clk 0:09:58] } 2. e4 d6!? { Heading for the Najdorf. }
(2... Nc6 3. Bb5 (3. d4) 3... g6 $10) 3. d4 cxd4 4. Nxd4 Nf6 5. Nc3 a6 1-0

[Event "Harbour Cup"] [Date "2024.05.16"] [White "Okoro, Ben"] [Black "Lind, Vera"] [WhiteElo "1850"] [BlackElo "2105"]
1. e4 c5 2. Nf3 e6 1/2-1/2

[Event "Study"] [White "Composer"] [FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"] 1. Kd2 *

[Event "Harbour Cup"] [White "Slip"] 1. e4 e5 2. Nf4 1-0
`;

function rounds(count: number): string {
  const game = (round: number) => `[Event "Club night"]\n[Round "${round}"]\n\n1. d4 d5 2. c4 e6 3. Nc3 Nf6 0-1\n\n`;
  return Array.from({ length: count }, (_, round) => game(round)).join("");
}

async function upload(page: Page, name: string, buffer: Buffer): Promise<void> {
  await page.getByLabel(/^File/).setInputFiles({ name, mimeType: "application/octet-stream", buffer });
  await press(page, "Import");
}

async function move(page: Page, from: string, to: string): Promise<void> {
  const before = page.url();
  for (const square of [from, to]) {
    await page.getByRole("gridcell", { name: new RegExp(`^${square}`) }).click({ force: true });
  }
  await expect(page).not.toHaveURL(before);
}

const total = (page: Page) => page.locator(".archive-results h2");
const piece = (page: Page, square: string) => page.locator(`.pieces [data-square="${square}"]`);

test("an admin uploads a file, and a visitor finds a game by position and steps through it", async ({
  member,
  visitor,
}) => {
  const admin = await member("Admin", { admin: true });
  await open(admin, "/archive");
  await expect(admin.getByText("No games yet")).toBeVisible();
  await inspect(admin, "archive-empty");
  await admin.getByRole("link", { name: "Import PGN" }).click();
  await admin.getByLabel("Collection", { exact: true }).fill("Club games");
  await upload(admin, "season.pgn.gz", gzipSync(GAMES + rounds(20_000)));
  await expect(admin.getByRole("progressbar", { name: "Import" })).toBeVisible();
  await expect(admin.getByText("20,003 imported, 0 duplicates, 1 rejected")).toBeVisible({ timeout: 120_000 });
  await expect(admin.locator(".archive-job").getByRole("status")).toHaveText("Done");
  await admin.getByText("Why games were rejected").click();
  await expect(admin.getByText(/line 11, at "Nf4": the move is not legal/)).toBeVisible();
  await expect(admin.locator(".archive-collection")).toContainText("20,003 games");
  await inspect(admin, "archive-collections");

  const page = await visitor();
  await open(page, "/archive");
  await expect(total(page)).toHaveText("20,003 games");
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByText("Page 2 of 801")).toBeVisible();
  await page.locator(".archive-moves").getByRole("link", { name: "e4", exact: true }).click();
  await expect(total(page)).toHaveText("1 game");
  await move(page, "c7", "c5");
  await move(page, "g1", "f3");
  // The other game reached it by another order of moves.
  await expect(total(page)).toHaveText("2 games");
  await expect(page.locator(".archive-moves h2")).toContainText("Sicilian Defense");
  await press(page, "Take back");
  await expect(total(page)).toHaveText("1 game");
  await page.goBack();
  await expect(total(page)).toHaveText("2 games");
  await open(page, page.url());
  await expect(page.locator(".archive-moves tbody th")).toHaveText(["d6", "e6"]);
  await inspect(page, "archive-search");

  await page
    .locator(".archive-results")
    .getByRole("link", { name: /Müller/ })
    .click();
  const current = page.locator(".archive-notation [aria-current]");
  await expect(current).toHaveText("2. e4");
  await expect(page.getByText("Heading for the Najdorf.")).toBeVisible();
  for (const [key, shown] of [
    ["ArrowRight", "d6!?"],
    ["v", "2… Nc6"],
    ["ArrowRight", "3. Bb5"],
  ]) {
    await page.keyboard.press(key);
    await expect(current).toHaveText(shown);
  }
  await expect(piece(page, "b5")).toHaveClass(/white bishop/);
  await inspect(page, "archive-game");
  await page.keyboard.press("ArrowUp");
  await press(page, "Next move");
  await expect(page.locator(".time")).toHaveText(["", "10:00"]);
  await page.keyboard.press("ArrowDown");
  await expect(piece(page, "a6")).toHaveClass(/black pawn/);
});

test("filters complete and combine, and a position can be set up", async ({ site, visitor }) => {
  site.command(["import", "-"], GAMES);
  const page = await visitor();
  await open(page, "/archive");
  await page.getByLabel("Player", { exact: true }).fill("lin");
  await page.getByRole("option", { name: /Lind, Vera/ }).click();
  await expect(total(page)).toHaveText("2 games");
  await page.getByLabel("Opponent").fill("mull");
  await expect(page.getByRole("option", { name: /Müller, Ida/ })).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(total(page)).toHaveText("1 game");
  await page.getByText("More filters").click();
  await inspect(page, "archive-filters");
  await page.getByLabel("From", { exact: true }).fill("last year");
  await press(page, "Search");
  await expect(page.locator(".archive-results").getByRole("alert")).toContainText("is not a date");
  await page.getByRole("link", { name: "Clear" }).click();
  await expect(total(page)).toHaveText("3 games");
  await expect(page.getByLabel("Opponent")).toHaveValue("");

  await press(page, "Set up a position");
  await press(page, "Empty");
  await press(page, "Find games");
  await expect(page.getByText("No game can reach this")).toBeVisible();
  for (const name of ["d2, empty", "black king", "e8, empty", "white pawn", "e2, empty"]) {
    await press(page, name);
  }
  await page.getByLabel("Black to move").check();
  await inspect(page, "archive-editor");
  await press(page, "Find games");
  await expect(total(page)).toHaveText("1 game");
  await expect(page.locator(".archive-results")).toContainText("Composer");
});

test("a member pastes, corrects, shares, cancels and deletes", async ({ member, visitor }) => {
  const [vera, stranger] = [await member("Vera"), await visitor()];
  const seen = async () => (await (await stranger.request.get("/api/archive/search")).json()).total;
  await open(vera, "/archive/collections");
  await vera.getByLabel("Or paste PGN").fill(GAMES);
  await press(vera, "Import");
  await vera.getByRole("link", { name: "See the games" }).click();
  await vera.locator(".archive-results").getByRole("link", { name: /Okoro/ }).click();
  await vera.getByText("Details").click();
  await press(vera, "Correct the tags");
  await vera.getByLabel("White", { exact: true }).fill("Okoro, Benjamin");
  await inspect(vera, "archive-correct");
  await press(vera, "Save");
  await expect(vera.locator("h1")).toHaveText("Okoro, Benjamin – Lind, Vera");
  await press(vera, "Delete");
  await press(vera, "Delete for good");
  await expect(total(vera)).toHaveText("2 games");
  expect(await seen()).toBe(0);

  await vera.getByRole("link", { name: "Collections and import" }).click();
  await vera.getByText("Rename, share or delete").click();
  await vera.getByLabel("Name").fill("Best of Vera");
  await vera.getByLabel(/^Public/).check();
  await press(vera, "Save");
  await expect(vera.getByRole("heading", { name: "Best of Vera" })).toBeVisible();
  expect(await seen()).toBe(2);

  await upload(vera, "endless.pgn.gz", gzipSync(rounds(100).repeat(9000)));
  await press(vera, "Cancel");
  await expect(vera.locator(".archive-job").first().getByRole("status")).toHaveText("Cancelled");
  await open(vera, "/archive/collections");
  await vera.getByText("Rename, share or delete").click();
  await press(vera, "Delete");
  await press(vera, "Delete for good");
  await expect(vera.getByText("The first import makes a collection.")).toBeVisible();
  expect(await seen()).toBe(0);
});
