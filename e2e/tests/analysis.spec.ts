import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { Chess } from "chess.js";
import { expect, inspect, open, PHONE, press, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

const GAME = `[Event "Harbour Cup"] [Date "2024.05.17"] [White "Lind, Vera"] [Black "Okoro, Ben"] [WhiteElo "2105"]
1. e4 e5 2. Nf3 d6 3. Bc4 Bg4 4. Nc3 g6 5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0`;
const CHESS960 = "1rk4r/pppppppp/8/8/8/8/PPPPPPPP/1RK4R w HBhb - 0 1";

const current = (page: Page) => page.locator(".archive-notation [aria-current]");
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const bar = (page: Page) => page.getByRole("img", { name: /^Evaluation: / });

function watchEngineFetches(page: Page): string[] {
  const fetched: string[] = [];
  page.context().on("request", (request) => {
    if (/worker|engine/.test(request.url())) {
      fetched.push(request.url());
    }
  });
  return fetched;
}

async function download(page: Page, link: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: link }).click()]);
  return readFileSync(await file.path(), "utf8");
}

test("one browser computes a position, and a second gets it from the store", async ({ visitor }) => {
  const [first, second] = [await visitor(), await visitor(PHONE)];
  const [fetchedByFirst, fetchedBySecond] = [first, second].map(watchEngineFetches);
  const address = `/analysis?fen=${encodeURIComponent(new Chess().move("e4").after)}`;
  const turnOn = async (page: Page) => {
    await page.getByLabel("Engine").check();
    await expect(page.locator(".lines li")).toHaveCount(1);
  };
  for (const page of [first, second]) {
    await page.addInitScript(() => localStorage.setItem("engine-lines", "1"));
    await open(page, address);
  }
  expect(fetchedByFirst).toEqual([]);

  let contributions = 0;
  const allContributed = first.waitForResponse((sent) => sent.url().endsWith("/contribute") && ++contributions === 3);
  await turnOn(first);
  await allContributed;
  await expect(first.locator(".source")).toHaveText(/^Depth \d+ · this browser\s*Go deeper$/);
  expect(fetchedByFirst.join()).toContain(".wasm");

  await turnOn(second);
  const depth = (await first.locator(".source small").innerText()).split(" · ")[0];
  await expect(second.locator(".source small")).toContainText(`${depth} · store, `);
  await expect(second.locator(".lines")).toHaveText((await first.locator(".lines").textContent()) ?? "");
  await expect(bar(second)).toHaveAccessibleName(`Evaluation: ${await first.locator(".lines strong").innerText()}`);
  await expect(second.locator(".shapes .best")).toHaveCount(1);
  expect(fetchedBySecond).toEqual([]);

  const reply = first.locator(".lines button").nth(1);
  const written = await reply.innerText();
  await reply.click();
  await expect(current(first)).toHaveText(written);
  await press(first, "More lines");
  await press(first, "More lines");
  await expect(first.locator(".lines li:has(button)")).toHaveCount(3);
  await inspect(first, "analysis-engine");
  await first.getByRole("link", { name: "evaluation cache" }).click();
  await expect(first.locator(".contributors")).toContainText("Visitors");
  await expect.poll(() => first.workers()).toEqual([]);
});

test("variations are edited and kept, and FEN and PGN go in and out", async ({ site, visitor }) => {
  site.command(["import", "-"], GAME);
  const page = await visitor();
  const [board, pgn, fen] = [new Table(page), field(page, "PGN"), field(page, "FEN")];
  expect(await (await page.request.get("/analysis")).text()).toContain("Lind, Vera");
  await open(page, "/analysis");
  await press(page, "e4");
  await press(page, "e5");
  await page.keyboard.press("ArrowLeft");
  await board.drag("c7", "c5");
  await board.click("g1", "f3");
  await expect(pgn).toHaveValue(/1\. e4 e5 \(1\.\.\. c5 2\. Nf3\) \*/);
  await expect(page.getByText("No game in the archive")).toBeVisible();
  await press(page, "Promote");
  await expect(pgn).toHaveValue(/1\. e4 c5 \(1\.\.\. e5\) 2\. Nf3 \*/);
  await press(page, "1… e5");
  await press(page, "Delete");
  await expect(pgn).toHaveValue(/1\. e4 c5 2\. Nf3 \*/);
  await press(page, "Undo");
  await open(page, "/analysis");
  await expect(current(page)).toHaveText("1… e5");
  await expect(page.locator(".explorer tbody th")).toHaveText(["Nf3"]);
  await inspect(page, "analysis");

  await fen.fill("8/8/8/8/8/8/8/4K3 w - - 0 1");
  await press(page, "Load FEN");
  await expect(page.getByText(/The FEN cannot be used: .*king/)).toBeVisible();
  await fen.fill(CHESS960);
  await press(page, "Load FEN");
  await board.drag("c1", "h1");
  await expect(fen).toHaveValue("1rk4r/pppppppp/8/8/8/8/PPPPPPPP/1R3RK1 b hb - 1 1");
  expect(await download(page, "Download")).toMatch(/\[Variant "Chess960"\].*1\. O-O \*/s);

  await open(page, "/analysis?fen=nonsense");
  await expect(page.getByText("The FEN cannot be used")).toBeVisible();
  await pgn.fill("1. e4 e5 2. Nf4 *");
  await press(page, "Load PGN");
  await expect(page.getByText(/"Nf4": the move is not legal/)).toBeVisible();
  await pgn.fill(GAME.replace("d6", "d6 { <b>Solid</b> } (2... Nc6)"));
  await press(page, "Load PGN");
  await expect(page.locator("h1")).toHaveText("Lind, Vera – Okoro, Ben");
  await expect(page.locator(".comment")).toHaveText("<b>Solid</b>");
  await press(page, "Last position");
  await expect(bar(page)).toHaveAccessibleName("Evaluation: 1–0");
  await expect(pgn).toHaveValue(/\[WhiteElo "2105"\].*d6 \{ <b>Solid<\/b> \} \(2\.\.\. Nc6\).*Nd5# 1-0/s);

  await press(page, "Set up a position");
  await press(page, "d1, black bishop");
  await inspect(page, "analysis-setup");
  await press(page, "Analyse");
  await expect(fen).toHaveValue(/^rn1q1bnr\/.*\/R1BK3R b /);
});

test("an imported game is reviewed", async ({ site, visitor }) => {
  site.command(["import", "-"], GAME);
  const page = await visitor();
  const fetched = watchEngineFetches(page);
  await open(page, "/archive");
  await page.locator(".archive-results").getByRole("link", { name: /Okoro/ }).click();
  await page.getByRole("link", { name: "Review" }).click();
  const [white, black] = ["White", "Black"].map((name) => page.getByRole("region", { name, exact: true }));
  await expect(white).toContainText("0 blunders");
  const accuracies = await page.locator(".accuracy strong").allInnerTexts();
  expect(Number.parseInt(accuracies[0], 10)).toBeGreaterThan(Number.parseInt(accuracies[1], 10));

  const chart = page.getByRole("slider", { name: "Evaluation chart" });
  const width = (await chart.boundingBox())?.width ?? 0;
  await chart.click({ position: { x: (width * 9) / 13, y: 30 } });
  await expect(current(page)).toContainText("5. Nxe5");
  await black.getByRole("button", { name: /blunder/ }).click();
  await expect(current(page)).toContainText("Bxd1??");
  await expect(page.locator(".archive-notation")).toContainText(/Blunder\. This allows mate in 2: .* was best\./);
  await expect(page.locator(".shapes path")).toHaveCount(2);
  await inspect(page, "review");
  expect(await download(page, "Annotated PGN")).toMatch(/Bxd1\s\$4\s\{ \[%eval #2\]/);
  expect(fetched).toEqual([]);
});

test("spectators have an evaluation bar, but not while a rated game goes on", async ({ member, visitor }) => {
  const [vera, spectator] = [await member("Vera"), await visitor()];
  await vera.addInitScript(() => localStorage.setItem("evaluation-bar", "true"));
  const offers = (page: Page) => page.getByText(/Evaluation bar|Analyse|Review/).or(bar(page));
  const casual = await Table.againstEngine(vera, { rated: false });
  await casual.play("e2e4");
  await open(spectator, vera.url());
  await spectator.getByLabel("Evaluation bar").check();
  await expect(bar(spectator)).toHaveAccessibleName(/\d\.\d\d$/);
  await expect(offers(vera)).toHaveCount(0);
  await inspect(spectator, "game-evaluation");

  const rated = await Table.againstEngine(vera);
  await rated.play("e2e4");
  await rated.awaitTurn();
  const fetched = watchEngineFetches(spectator);
  await open(spectator, vera.url());
  await expect(spectator.getByText("1 watching")).toBeVisible();
  await expect(offers(spectator)).toHaveCount(0);
  expect(fetched).toEqual([]);

  await press(vera, "Resign");
  await press(vera, "Yes, resign");
  await expect(bar(spectator)).toHaveAccessibleName(/\d\.\d\d$/);
  await vera.getByRole("link", { name: "Analyse" }).click();
  await press(vera, "Review this game");
  await expect(vera.getByRole("region", { name: "White" })).toContainText("Vera");
});

test("a member lends a browser, which yields to their own analysis and can be stopped", async ({ member }) => {
  const vera = await member("Vera");
  const notice = vera.getByRole("complementary", { name: "Lending" });
  await open(vera, "/analysis/store");
  await expect(notice).toHaveCount(0);
  await vera.getByLabel("Lend this browser").check();
  await expect(notice).toContainText("1 position done");
  await expect(vera.locator(".contributors tbody")).toContainText("Vera1");
  await inspect(vera, "store");

  await open(vera, "/analysis");
  await vera.getByLabel("Engine").check();
  await expect(notice).toContainText("paused while you play or analyse");
  await vera.getByLabel("Engine").uncheck();
  await expect(notice).toContainText("waiting for work");

  const otherTab = await vera.context().newPage();
  await open(otherTab, "/players");
  await expect(notice).toContainText("working in another tab");
  await press(otherTab, "Stop");
  await expect(notice).toHaveCount(0);
  await expect.poll(() => [...vera.workers(), ...otherTab.workers()]).toEqual([]);
});
