import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inspect, menu, open, PHONE, press, secondTab, test } from "../support/fixtures.ts";
import { program } from "../support/site.ts";
import { Table } from "../support/table.ts";

const GAMES = join(import.meta.dirname, "../../analysis/fair-play/tests/games.pgn");

/** Starts a rated game in which Vera has White. */
async function challenge(vera: Table, judit: Table): Promise<void> {
  await open(judit.page, "/");
  await open(vera.page, "/@/judit");
  await vera.page.getByRole("link", { name: "Challenge" }).click();
  await vera.page.locator('label:has(input[name="side"][value="white"])').click();
  await press(vera.page, "Send the challenge");
  await press(judit.page, "Accept");
}

test("an admin asks for a report, reads it and closes the case", async ({ site, member }) => {
  site.command(["import", GAMES]);
  const admin = await member("Wolfgang", { admin: true });
  await open(admin, "/");
  await menu(admin, "Admin");
  await admin.getByRole("link", { name: "Fair play" }).click();
  await admin.getByLabel("Member, or name").fill("Nobody");
  await press(admin, "Make the report");
  await expect(admin.getByRole("alert").first()).toContainText("no such member");
  await admin.getByLabel("Member, or name").fill("automaton");
  await admin.getByLabel("Latest games").fill("4");
  await press(admin, "Make the report");

  await expect(admin.locator(".fair-play [role=status]")).toHaveText("Flagged for review", { timeout: 40_000 });
  await expect(admin.getByRole("img", { name: /bell around 0/ })).toBeVisible();
  for (const words of ["honest players of this rating", "In time pressure", "clears nobody", "over the board"]) {
    await expect(admin.locator(".fair-play")).toContainText(words);
  }
  await open(admin, admin.url());
  await admin.locator(".judged-game summary").first().click();
  await expect(admin.locator(".judged-game .matched").first()).toBeVisible();
  await inspect(admin, "fair-play-report");

  site.command(["fair-play", "--player", "Automaton", "--games", "4"]);
  await admin.getByLabel("A note for other admins").fill("<b>a machine</b>");
  await press(admin, "Close the case");
  await expect(admin.getByRole("heading", { name: "This case is closed" })).toBeVisible();
  await admin.getByRole("link", { name: "The review queue" }).click();
  await expect(admin.locator(".rows > li")).toHaveText([/Flagged for review.*From the command line/]);
  await inspect(admin, "fair-play-queue");
  await admin.getByRole("link", { name: "Closed cases" }).click();
  await expect(admin.locator(".rows > li")).toHaveText([/<b>a machine<\/b>/]);
});

test("a player is told that leaving the tab is recorded, and an admin sees which move followed", async ({ member }) => {
  const [admin, vera, judit] = [
    await member("Wolfgang", { admin: true }),
    new Table(await member("Vera", PHONE)),
    new Table(await member("Judit")),
  ];
  await challenge(vera, judit);
  await expect(vera.page.getByText("leaving this tab is recorded")).toBeVisible();

  const moves = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Na5 Bc2 c5 d4 Qc7".split(" ");
  for (const [ply, san] of moves.entries()) {
    const table = ply % 2 === 0 ? vera : judit;
    await table.awaitTurn();
    if (san === "Bc2") {
      await vera.page.evaluate(() => window.dispatchEvent(new FocusEvent("blur")));
    }
    await table.type(san);
    await expect((ply % 2 === 0 ? judit : vera).moves).toHaveCount(ply + 1);
  }
  await inspect(vera.page, "fair-play-notice");
  await press(judit.page, "Resign");
  await press(judit.page, "Yes, resign");
  await expect(vera.page.getByText("leaving this tab is recorded")).toBeHidden();

  await open(admin, "/admin/members?q=vera");
  await admin.locator(".rows").getByRole("link", { name: "Fair play" }).click();
  await press(admin, "Make the report");
  await expect(admin.locator(".fair-play [role=status]")).toHaveText("Too few moves", { timeout: 40_000 });
  await admin.getByText("White against Judit").click();
  const rows = [/^9\. h3 \d+ s\s*$/, /^10\. Bc2 \d+ s lost focus$/, /^11\. d4 \d+ s\s*$/];
  await expect(admin.locator(".judged-game tbody th")).toHaveText(rows);
  admin.once("dialog", (dialog) => dialog.accept());
  await press(admin, "Suspend");
  await expect(admin.getByRole("button", { name: "Reinstate" })).toBeVisible();
  await open(admin, admin.url());
  await expect(admin.getByRole("heading", { name: "Vera is suspended" })).toBeVisible();
  await inspect(admin, "fair-play-few-moves");
});

test("a report on games that no baseline fits shows the reason and no figures", async ({ site, member }) => {
  const file = join(site.folder, "correspondence.pgn");
  writeFileSync(file, readFileSync(GAMES, "utf8").replaceAll("600+0", "1/259200"));
  site.command(["import", file]);
  const admin = await member("Wolfgang", { admin: true });
  await open(admin, "/admin/fair-play?player=Automaton");
  await admin.getByLabel("Latest games").fill("3");
  await press(admin, "Make the report");
  await expect(admin.locator(".fair-play [role=status]")).toHaveText("No baseline for these games");
  await expect(admin.locator(".fair-play")).toContainText("no baseline fits their speed or kind: 3.");
  await expect(admin.locator(".fair-play")).not.toContainText("honest players");
  await inspect(admin, "fair-play-no-baseline");
  await admin.getByRole("link", { name: "The review queue" }).click();
  await expect(admin.locator(".rows > li")).toContainText("No baseline for these games");
  await expect(admin.locator(".rows > li")).not.toContainText("0 moves");
  expect(site.command(["fair-play", "--player", "Automaton"])).not.toContain("z =");
});

test("a note outlasts a failing network, and does not replace one from another tab", async ({ site, member }) => {
  site.command(["import", GAMES]);
  const admin = await member("Wolfgang", { admin: true, ...PHONE });
  await open(admin, "/admin/fair-play?player=Patzer");
  await admin.getByLabel("Latest games").fill("1");
  await admin.getByRole("button", { name: "Make the report" }).dblclick();
  const note = admin.getByLabel("A note for other admins");
  await note.fill("Looks honest");
  await admin.route("**/form/fair-play-settle", (route) => route.abort(), { times: 1 });
  await press(admin, "Close the case");
  await expect(admin.getByText("The server cannot be reached")).toBeVisible();

  const other = await secondTab(admin, admin.url());
  await other.getByLabel("A note for other admins").fill("Ask the arbiter");
  await press(other, "Close the case");
  await expect(other.getByRole("heading", { name: "This case is closed" })).toBeVisible();
  await press(admin, "Close the case");
  await expect(admin.locator(".problem", { hasText: "Ask the arbiter" })).toBeVisible();
  await expect(note).toHaveValue("Looks honest");
  await inspect(admin, "fair-play-two-notes");
  await press(admin, "Close the case");
  await expect(admin.getByRole("heading", { name: "This case is closed" })).toBeVisible();

  await open(other, "/admin/fair-play?cases=closed");
  await expect(other.locator(".rows > li")).toHaveText([/Looks honest/]);
  await open(other, "/admin/fair-play");
  await expect(other.getByText("Nothing is waiting for review.")).toBeVisible();
});

test("a waiting case says that the network is down, or that it is gone with its member", async ({ site, member }) => {
  site.command(["import", GAMES]);
  const [admin, vera] = [await member("Wolfgang", { admin: true, ...PHONE }), new Table(await member("Vera"))];
  const judit = new Table(await member("Judit"));
  await challenge(vera, judit);
  for (const [ply, san] of ["f3", "e5", "g4", "Qh4"].entries()) {
    const table = ply % 2 === 0 ? vera : judit;
    await table.awaitTurn();
    await table.type(san);
  }
  await expect(vera.moves).toHaveCount(4);
  await vera.page.close();

  await open(admin, "/admin/fair-play?player=Vera");
  // These keep the referee busy until the page has been drawn.
  for (const player of ["Patzer", "Woodpusher", "Duffer", "Rabbit"]) {
    const inquiry = { player, games: 50, with_casual: false };
    await expect(await admin.request.post("/form/fair-play-ask", { data: { inquiry } })).toBeOK();
  }
  await press(admin, "Make the report");
  await expect(admin.locator(".fair-play [role=status]")).toHaveText("Waiting");
  await admin.route("**/data/fair-play-case?*", (route) => route.abort());
  await expect(admin.getByText("The server cannot be reached")).toBeVisible();
  await inspect(admin, "fair-play-offline");

  site.command(["user", "delete", "Vera"]);
  await admin.unroute("**/data/fair-play-case?*");
  await expect(admin.getByRole("heading", { name: /no such case/ })).toBeVisible();
  await inspect(admin, "fair-play-gone");
});

test("after a refit, the server's referee is a UCI engine", async ({ site, member }) => {
  site.command(["import", GAMES]);
  const fit = ["baseline", "fit", "--play", "club nights", "--nodes", "1000", "--engine", program("kempelen-engine")];
  const provenance = site.command(fit);
  expect(provenance).toMatch(/club nights.*The referee is Kempelen(?!'s).* at 1000 nodes/);
  const admin = await member("Wolfgang", { admin: true });
  await open(admin, "/admin/fair-play?player=Patzer");
  await press(admin, "Make the report");
  await expect(admin.locator(".caveats")).toContainText(provenance, { timeout: 40_000 });
});
