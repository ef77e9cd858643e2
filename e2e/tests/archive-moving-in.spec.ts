import type { Page } from "@playwright/test";
import { atBothSizes, expect, inspect, open, press, secondTab, test } from "../support/fixtures.ts";

const MOVES = "1. d4 Nf6 2. c4 g6 3. Nc3 d5 4. cxd5 Nxd5 5. e4 Nxc3 6. bxc3 Bg7";
const game = (white: string, black: string, rest: string) =>
  `[White "${white}"] [Black "${black}"] [Date "2024.05.17"]\n\n${rest}\n\n`;
const GAMES =
  game("Grünbaum, Jörg", "Okoro, Ben", `${MOVES} 1-0`) +
  game("Gruenbaum,J", "Okoro,B", `${MOVES} $32 7. Nf3 { Quiet. } 1-0`) +
  game("Lind,V", "Gruenbaum,J", "1. c4 Nf6 2. d4 g6 (2... Nf4) 1/2-1/2") +
  game("Gruenbaum,K", "Lind,V", "1. e4 e5 2. Nf3 Nc6 3. Bb5 Black resigns");

/** A Scid 5 database with one game, 1. e4 e5 by Li against Li. */
function scidFiles() {
  const [index, record] = [Buffer.alloc(56), Buffer.from([0, 0, 0xcf, 0xcf, 0x0f])];
  index.writeUInt32LE(record.length << 15, 32);
  const files = { si5: index, sn5: Buffer.from("\x10Li\x09E\x0aS\x0b1", "latin1"), sg5: record };
  return Object.entries(files).map(([end, buffer]) => ({ name: `club.${end}`, mimeType: "", buffer }));
}

const latestJob = (page: Page) => page.locator(".archive-job").first();

atBothSizes((size) => {
  test("a database and a paste go in together, and their duplicates are merged", async ({ member }) => {
    const admin = await member("Admin", { admin: true, ...size });
    await open(admin, "/archive/collections");
    await admin.getByLabel(/^Files/).setInputFiles(scidFiles().slice(0, 2));
    await press(admin, "Import");
    await expect(latestJob(admin)).toContainText("cannot be read without club.sg5");
    await expect(admin.getByText("The first import makes a collection.")).toBeVisible();

    // The upload outlasts a visit to another page.
    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    await admin.route("**/api/archive/imports?*", (route) => held.then(() => route.continue()));
    await admin.getByLabel(/^Files/).setInputFiles(scidFiles());
    await admin.getByLabel("Or paste PGN").fill(GAMES);
    await press(admin, "Import");
    await admin.getByRole("link", { name: "Search the archive" }).click();
    await admin.getByRole("link", { name: "Collections and import" }).click();
    await expect(admin.getByRole("progressbar", { name: "Upload" })).toBeVisible();
    release();
    await expect(latestJob(admin)).toContainText("5 imported, 0 duplicates, 0 rejected");
    await latestJob(admin).getByText("what was left out").click();
    await expect(latestJob(admin).getByText(/Pasted text: line 11, at "Nf4": the side line/)).toBeVisible();
    await inspect(admin, "archive-report");

    await admin.getByRole("link", { name: "1 game may be in the collection twice" }).click();
    await expect(admin.locator(".archive-games li")).toHaveCount(2);
    await inspect(admin, "archive-duplicates");
    const oldTab = await secondTab(admin, admin.url());
    for (const page of [admin, oldTab]) {
      await page.getByRole("button", { name: "Merge", exact: true }).dblclick();
      await expect(page.getByText("Merged")).toBeVisible();
    }
    await admin.getByRole("link", { name: /Grünbaum, Jörg/ }).click();
    await expect(admin.locator(".archive-notation")).toContainText(/Bg7 ⟳\s*7\. Nf3\s*Quiet\./);
  });

  test("a player is found as people say the name, and spellings are merged and separated", async ({ site, member }) => {
    site.command(["import", "-"], GAMES);
    const admin = await member("Admin", { admin: true, ...size });
    await open(admin, "/archive");
    await admin.getByLabel("Player", { exact: true }).fill("Jörg Grünbaum");
    await expect(admin.getByRole("option", { name: /baum/ })).toHaveText([/Gruenbaum,J\s*2 games/, /Jörg\s*1 game/]);
    await admin.keyboard.press("Enter");
    await expect(admin.locator(".archive-results h2")).toHaveText("3 games");
    await admin.getByRole("link", { name: "This player's results and openings" }).click();
    await expect(admin.getByRole("region", { name: "As White" })).toContainText(/Grünfeld.*2\s*\+2 =0 −0\s*100%/);
    await expect(admin.getByRole("region", { name: "As Black" })).toContainText("50%");

    await admin.getByRole("checkbox", { name: "Gruenbaum,J" }).check();
    await admin.getByLabel("The player's name").fill("Grünbaum, Jörg");
    await admin.context().setOffline(true);
    await press(admin, "Merge into one player");
    await expect(admin.getByRole("alert")).toBeVisible();
    await admin.context().setOffline(false);
    await press(admin, "Merge into one player");
    await expect(admin.locator("h1")).toHaveText("Grünbaum, Jörg");
    await inspect(admin, "archive-player");
    await press(admin, "Separate Gruenbaum,J");
    await expect(admin.getByText("under 2 names")).toBeVisible();
    await admin.getByRole("link", { name: /Grünfeld/ }).click();
    await expect(admin.locator(".archive-results h2")).toHaveText("2 games");
  });

  test("a few pieces are found among others, and the explorer explains its counts", async ({ site, visitor }) => {
    site.command(["import", "-"], `${GAMES}[FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"] 1. Kd2 *`);
    const page = await visitor(size);
    await open(page, "/archive");
    await expect(page.getByText("Not counted: 1 game of Chess960 or from a set-up position.")).toBeVisible();
    await open(page, "/archive?fen=rnbqkb1r/pppppppp/5n2/8/3P4/8/PPP1PPPP/RNBQKBNR_w_KQkq_-");
    await expect(page.locator(".archive-moves tbody td").first()).toHaveText(/2\s*\+1/);
    await inspect(page, "archive-transposed");

    await press(page, "Set up a position");
    for (const name of ["Empty", "black bishop", "b4, empty", "These pieces, among any others"]) {
      await press(page, name);
    }
    await expect(page.getByText("No game matches")).toBeVisible();
    await page.getByText("More filters").click();
    await page.getByLabel("Their colours").selectOption("either");
    await press(page, "Search");
    await expect(page.locator(".archive-results h2")).toHaveText("1 game");
    await inspect(page, "archive-pieces");
  });
});
