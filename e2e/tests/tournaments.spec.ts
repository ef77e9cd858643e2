import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "@playwright/test";
import { choose, expect, inspect, LAPTOP, menu, open, PHONE, press, test } from "../support/fixtures.ts";
import { PASSWORD, type Site } from "../support/site.ts";
import { Table } from "../support/table.ts";

const NAMES = [
  "Menchik, Vera",
  "Réti, Richard",
  "Gaprindashvili, Nona",
  "<b>Bo</b>",
  "=1+1",
  "Vachier-Lagrave, Maxime",
  "Hou Yifan",
  "Tal, Mikhail",
  "Polgár, Judit",
  "Lasker, Emanuel",
  "Graf, Sonja",
];

const boards = (page: Page) => page.locator(".boards > li");
const button = (row: Locator, name: string) => row.getByRole("button", { name, exact: true });
const tab = (page: Page, name: string) => page.getByRole("navigation", { name: "Tables" }).getByText(name).click();

async function enter(page: Page, name: string, rating: string): Promise<void> {
  const form = page.getByRole("form", { name: "Enter a player" });
  await form.getByLabel("Name").fill(name);
  await form.getByLabel("Rating").fill(rating);
  await press(page, "Enter");
  await expect(form.getByLabel("Name")).toHaveValue("");
}

async function enterResults(page: Page, first = 0): Promise<void> {
  const games = boards(page).filter({ has: page.getByRole("button", { name: "1–0" }) });
  for (const [index, row] of (await games.all()).entries()) {
    if (index >= first) {
      const result = button(row, ["1–0", "0–1", "½–½"][index % 3]);
      await result.click();
      await expect(result).toHaveAttribute("aria-pressed", "true");
    }
  }
}

async function pair(page: Page, round: number): Promise<void> {
  await press(page, `Pair round ${round}`);
  await expect(page.getByRole("heading", { name: `Round ${round}` })).toBeVisible();
}

test("a five-round Swiss over the board has a latecomer, a forfeit and a correction", async ({
  site,
  member,
  visitor,
}) => {
  test.slow();
  const [arbiter, second, player] = [
    await member("Olga", PHONE),
    await member("Wolfgang", { ...PHONE, admin: true }),
    await member("Pia", PHONE),
  ];
  await open(second, "/admin/members?search=olga");
  await button(second.locator("li", { hasText: "Olga" }), "Make organiser").click();
  await expect(second.getByText("Is organiser")).toBeVisible();
  await open(arbiter, "/");
  await menu(arbiter, "Tournaments");
  await arbiter.getByRole("link", { name: "New tournament" }).click();
  await arbiter.getByLabel("Name", { exact: true }).fill("Club night");
  await arbiter.getByLabel("Rounds", { exact: true }).fill("99");
  await press(arbiter, "Create");
  await expect(arbiter.getByText("The number of rounds must be from 1 to 60.")).toBeVisible();
  await arbiter.getByLabel("Rounds", { exact: true }).fill("5");
  await inspect(arbiter, "tournament-form");
  await arbiter.getByRole("button", { name: "Create" }).dblclick();
  for (const [place, name] of NAMES.entries()) {
    await enter(arbiter, name, String(2000 - 60 * place));
  }
  const address = arbiter.url();
  await open(player, "/");
  await player.getByRole("link", { name: "Club night" }).click();
  await press(player, "Join");
  await press(arbiter, "Check in");
  await expect(arbiter.getByText("Here", { exact: true })).toHaveCount(12);
  await inspect(arbiter, "tournament-players");

  const wall = await visitor(LAPTOP);
  await open(wall, `${address}/projector`);
  await pair(arbiter, 1);
  await expect(player.locator(".own-game")).toHaveText(/Round 1: board 6, (White|Black) against Vachier/);
  await expect(boards(wall)).toHaveCount(6);
  await inspect(player, "tournament-player");
  await player.getByRole("searchbox").fill("reti");
  await expect(boards(player)).toHaveText([/Réti/]);

  // The second phone has lost the network, and has not seen the first's result when it comes back.
  await open(second, address);
  await second.route("**/data/tournament?*", (route) => route.abort());
  await expect(second.getByText("may be out of date")).toBeVisible();
  await button(boards(arbiter).first(), "More").click();
  await press(arbiter, "Black forfeits");
  await expect(boards(wall).first()).toContainText("+ : −");
  await inspect(arbiter, "tournament-arbiter");
  await button(boards(second).first(), "0–1").click();
  await expect(second.getByText("Someone else has just set this board")).toBeVisible();
  await second.unrouteAll();
  await enterResults(second, 1);

  await tab(arbiter, "Players");
  await enter(arbiter, "Late, Larry", "1750");
  await pair(arbiter, 2);
  await expect(boards(arbiter)).toHaveCount(7);
  await button(boards(arbiter).first(), "More").click();
  await arbiter.getByLabel("Moves").fill("1. e4 e5 2. Nf3");
  await press(arbiter, "Save to the archive");
  await expect(boards(arbiter).first().getByRole("link", { name: "moves" })).toBeVisible();
  const published = await boards(arbiter).locator(".player").allInnerTexts();
  await second.getByRole("link", { name: "Round 1" }).click();
  await button(boards(second).nth(1), "1–0").click();
  await enterResults(arbiter);
  expect(await boards(arbiter).locator(".player").allInnerTexts()).toEqual(published);
  await wall.screenshot({ path: process.env.SCREENSHOTS && "screenshots/tournament-projector.png" });

  await site.crash();
  await site.start();
  arbiter.on("dialog", (dialog) => dialog.accept());
  await pair(arbiter, 3);
  await press(arbiter, "Undo round 3");
  for (const round of [3, 4, 5]) {
    await pair(arbiter, round);
    await enterResults(arbiter);
  }
  await press(arbiter, "Finish the tournament");
  await expect(player.getByRole("list", { name: "Podium" })).toBeVisible();
  await inspect(player, "tournament-finished");
  await tab(player, "Cross-table");
  await expect(player.locator(".cross tbody tr")).toHaveCount(13);
  await inspect(player, "tournament-cross-table");
  await player.emulateMedia({ media: "print", colorScheme: "dark" });
  await player.setViewportSize({ width: 760, height: 900 });
  await player.screenshot({ path: process.env.SCREENSHOTS && "screenshots/tournament-print.png" });
  await tab(arbiter, "Log");
  await expect(arbiter.getByText("Wolfgang corrected round 1, board 2, from 0–1 to 1–0.")).toBeVisible();
  expect(await (await wall.request.get(`${address}/standings.csv`)).text()).toContain(",'=1+1,");
  await open(wall, "/@/Pia");
  await expect(wall.getByText(/Place \d+ of 13/)).toBeVisible();
  await open(wall, "/tournaments");
  await expect(wall.getByRole("region", { name: "Club ratings" }).getByRole("row")).toHaveCount(14);
  await inspect(wall, "tournaments");

  const report = (await (await arbiter.request.get(`${address}/report.trf`)).text()).replace("Club night", "Copy");
  await open(arbiter, "/tournaments/new");
  await arbiter
    .getByLabel("Its TRF file")
    .setInputFiles({ name: "a.trf", mimeType: "text/plain", buffer: Buffer.from(report) });
  await expect(arbiter.getByRole("heading", { name: "Round 5" })).toBeVisible();
});

/** Plays the fool's mate from either side, and outlasts a restart. */
async function runBot(site: Site, name: string, arena: string, signal: AbortSignal): Promise<void> {
  site.command(["user", "add", name, "--password-stdin"], PASSWORD);
  const headers = { authorization: `Bearer ${site.command(["token", "create", name])}` };
  const call = (path: string, method = "GET") => fetch(`${site.url}/api/${path}`, { method, headers, signal });
  await call("bot/account/upgrade", "POST");
  await call(`tournament/${arena}/join`, "POST");
  const listen = async () => (await call("stream/event")).text();
  const move = async () => {
    for (const { gameId, isMyTurn, color, hasMoved } of (await (await call("account/playing")).json()).nowPlaying) {
      const uci = { white: ["f2f3", "g2g4"], black: ["e7e5", "d8h4"] }[color as "white" | "black"][Number(hasMoved)];
      if (isMyTurn && !(await call(`bot/game/${gameId}/move/${uci}`, "POST")).ok) {
        await call(`bot/game/${gameId}/resign`, "POST");
      }
    }
  };
  const keepOn = async (work: () => Promise<unknown>) => {
    while (!signal.aborted) {
      await work().catch(() => {});
      await sleep(400);
    }
  };
  await Promise.all([keepOn(listen), keepOn(move)]);
}

test("an arena of bots goes on through a restart, and takes a person to their game and back", async ({
  site,
  member,
}) => {
  test.slow();
  const [admin, vera] = [await member("Wolfgang", { ...LAPTOP, admin: true }), await member("Vera", PHONE)];
  await open(admin, "/tournaments/new");
  await admin.getByLabel("Name", { exact: true }).fill("Bot arena");
  await choose(admin, "format", "5");
  await press(admin, "Create");
  await expect(admin.getByRole("timer")).toHaveText(/\d:\d\d/);
  const [address, stop] = [admin.url(), new AbortController()];
  const arena = address.split("/").pop() ?? "";
  const bots = ["Bot1", "Bot2", "Bot3", "Bot4"].map((name) => runBot(site, name, arena, stop.signal));
  const rows = admin.locator(".results tbody tr");
  await expect(rows).toHaveCount(4);
  const command = { type: "schedule", at: Date.now() };
  await expect(
    await admin.request.post("/form/tournament", { data: { id: Number(arena), command, accepts_warnings: true } }),
  ).toBeOK();
  const games = async () => (await admin.locator(".sheet").allInnerTexts()).join("").replace(/\s/g, "").length / 2;
  await expect.poll(games, { timeout: 60_000 }).toBeGreaterThanOrEqual(2);
  await site.crash();
  await site.start();
  await expect.poll(games, { timeout: 60_000 }).toBeGreaterThanOrEqual((await games()) + 2);

  await open(vera, address);
  await vera.getByLabel("Write a message").fill("<i>Hello</i>");
  await vera.keyboard.press("Enter");
  await expect(admin.getByRole("log")).toContainText("<i>Hello</i>");
  await press(vera, "Join");
  await vera.locator(".game[data-link=live]").waitFor({ timeout: 60_000 });
  await press(vera, "Berserk");
  await expect(vera.getByText("is berserk")).toBeVisible();
  await expect(vera.locator(".seat.near .clock")).toContainText("2:30");
  await vera.screenshot({ path: process.env.SCREENSHOTS && "screenshots/arena-game.png" });
  const table = new Table(vera);
  const moves = (await vera.getByText("White is berserk").count()) ? ["f2f3", "g2g4"] : ["e7e5", "d8h4"];
  for (const move of moves) {
    await table.play(move);
  }
  await expect(vera).toHaveURL(address, { timeout: 20_000 });
  await press(vera, "Pause");
  await inspect(admin, "arena");

  admin.on("dialog", (dialog) => dialog.accept());
  await press(admin, "End now");
  await expect(admin.getByRole("list", { name: "Podium" }).getByRole("listitem").first()).toBeVisible();
  stop.abort();
  await Promise.all(bots);
  const pgn = await (await admin.request.get(`/api/tournament/${arena}/games`)).text();
  expect(pgn.match(/\[Event "Bot arena"]/g)?.length).toBeGreaterThanOrEqual(await games());
});
