import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, hydrated, inspect, LAPTOP, menu, open, PHONE, press, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

const PUZZLES = `PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes
1,r3k3/pp4pp/8/3N4/8/8/PP3PPP/4K3 b - - 0 20,h7h6 d5c7 e8d7 c7a8,1200,75,94,5852,fork
2,6k1/p4ppp/8/8/8/8/8/1RR1K3 b - - 0 30,a7a6 b1b8,700,75,94,900,mate backRankMate
`;
const STUDY = `[Event "Open games: Italian"]

{ Develop with a threat. } 1. e4 e5 2. Nf3 { [%cal Gf3e5] It attacks e5. } (2. f4) 2... Nc6 3. Bc4 *

[Event "Open games: Against 1. e4"]
[Orientation "black"]
[ChapterMode "repertoire"]

1. e4 e5 2. Nf3 (2. f4 d5) 2... Nc6 *
`;

const current = (page: Page) => page.locator(".archive-notation [aria-current]");
const notation = (page: Page) => page.locator(".archive-notation");
const verdict = (page: Page) => page.locator(".verdict");

async function move(page: Page, uci: string): Promise<void> {
  await page.locator(".board.playable").waitFor();
  await new Table(page).click(uci.slice(0, 2), uci.slice(2));
}

async function studyFromFile(page: Page): Promise<string> {
  await open(page, "/learn");
  await page
    .getByLabel("Create it from a PGN file")
    .setInputFiles({ name: "open.pgn", mimeType: "text/plain", buffer: Buffer.from(STUDY) });
  await page.waitForURL(/\/studies\/\d+/);
  await expect(page.getByRole("heading", { name: "Open games" })).toBeVisible();
  return new URL(page.url()).pathname;
}

async function share(page: Page, name: string, canEdit: boolean): Promise<void> {
  await page.getByLabel("Member's name").fill(name);
  await page.getByLabel("They may edit").setChecked(canEdit);
  await press(page, "Share");
  await expect(page.getByRole("listitem").filter({ hasText: name })).toBeVisible();
}

test("a lost game leads on a phone to its explained mistakes, and to a puzzle from it", async ({ member }) => {
  const [vera, judit] = [await member("Vera"), await member("Judit", PHONE)];
  const [white, black] = await Table.underWay(vera, judit);
  for (const [ply, uci] of ["f1c4", "b8c6", "d1h5", "g8f6", "h5f7"].entries()) {
    await (ply % 2 === 0 ? white : black).play(uci);
  }
  await judit.getByRole("link", { name: "Review" }).click();
  const moments = judit.getByRole("region", { name: "Key moments" });
  await moments.getByRole("button", { name: "3… Nf6??" }).click();
  await expect(moments).toContainText(/Blunder\. This allows mate in 1: 4\. Qxf7#\. .* would find it\./);
  await expect(judit.locator(".shapes path.red")).toHaveCount(1);
  await inspect(judit, "explained-mistake");

  await moments.getByRole("link", { name: "Try again" }).click();
  await move(judit, "a7a6");
  await expect(verdict(judit)).toContainText("allows mate in 1");
  await inspect(judit, "try-again");
  await move(judit, "d8e7");
  await expect(verdict(judit)).toContainText(/That is (good|the engine's choice)/);
  await press(judit, "Next");

  await judit.getByRole("link", { name: "Puzzles from this game" }).click();
  await expect(verdict(judit)).toContainText("You play White");
  await move(judit, "h5f7");
  await expect(verdict(judit)).toHaveText("Solved.");
  await expect(judit.getByRole("heading", { level: 1 })).toContainText(/\(\+\d+\)/);
  await inspect(judit, "puzzle");

  await menu(judit, "Learn");
  await judit.getByRole("link", { name: "Insights" }).click();
  await judit.getByText("Mate allowed").click();
  await inspect(judit, "insights");
  await judit.getByRole("link", { name: "Game 1" }).click();
  await expect(current(judit)).toContainText("Nf6??");
});

test("the trainer gives hints, takes any mate, and outlasts a failing network", async ({ site, member }) => {
  writeFileSync(join(site.folder, "puzzles.csv"), PUZZLES);
  expect(site.command(["puzzles", "import", "puzzles.csv"])).toContain("Imported: 2");
  const page = await member("Vera", LAPTOP);
  await open(page, "/");
  await inspect(page, "home-with-puzzle");
  await page.getByRole("link", { name: "Puzzle of the day" }).click();
  await page.route("**/form/puzzle-attempt", (route) => route.abort());
  await move(page, "d5f6");
  await expect(verdict(page)).toContainText("That is not it");
  await page.unroute("**/form/puzzle-attempt");
  await expect(page.getByRole("heading", { level: 1 })).toContainText(/\(−\d+\)/);
  await press(page, "Hint");
  await expect(page.locator(".shapes path")).toHaveCount(1);
  await expect(page.locator(".trainer .board")).toBeInViewport({ ratio: 1 });
  await press(page, "Show the move");
  await move(page, "c7a8");
  await expect(verdict(page)).toContainText("not at the first try");

  await page.getByLabel("Theme").selectOption("Back-rank mate");
  await expect(verdict(page)).toContainText("You play White");
  await move(page, "c1c8");
  await expect(verdict(page)).toHaveText("Solved.");
  await press(page, "Next puzzle");
  await expect(page.getByText("There are no new puzzles")).toBeVisible();
});

test("a coach and two pupils share a study through a restart", async ({ site, member }) => {
  const [coach, ann, bob] = [await member("Coach", LAPTOP), await member("Ann"), await member("Bob", PHONE)];
  const path = await studyFromFile(coach);
  await share(coach, "Ann", true);
  await share(coach, "Bob", false);
  await Promise.all([ann, bob].map((pupil) => open(pupil, path)));
  await coach.getByLabel("Lead").check();
  await notation(coach).getByRole("button", { name: "Bc4" }).click();
  await move(coach, "f8c5");
  await expect(current(bob)).toContainText("Bc5");
  await expect(current(ann)).toContainText("Bc5");

  // Both write on one move while the server is down, and neither has seen the other's words.
  await site.crash();
  await coach.getByRole("textbox", { name: "Comment" }).pressSequentially("The Giuoco Piano.");
  await ann.getByRole("textbox", { name: "Comment" }).pressSequentially("Why not <b>Nf6?");
  await expect(coach.locator(".saving")).toContainText("Not saved yet");
  await site.start();
  await ann.reload();
  for (const page of [coach, ann, bob]) {
    await expect(notation(page)).toContainText("The Giuoco Piano.");
    await expect(notation(page)).toContainText("Why not <b>Nf6?");
  }
  await press(coach, "Draw");
  await new Table(coach).drag("c5", "f2");
  await expect(bob.locator(".shapes path.green")).toHaveCount(1);
  await press(coach, "Glyphs");
  await press(coach, "Good move");
  await expect(current(bob)).toContainText("Bc5!");
  await inspect(coach, "study");
  await inspect(bob, "study-follower");

  await hydrated(ann);
  await notation(ann).getByRole("button", { name: "Nc6" }).click();
  await press(ann, "Line");
  await press(ann, "Delete from here");
  await expect(notation(bob)).not.toContainText("Giuoco");
  await coach.getByText("Deleted lines and chapters").click();
  await press(coach, "Bring back");
  await expect(notation(bob)).toContainText("Giuoco");

  await coach.getByRole("listitem").filter({ hasText: "Bob" }).getByLabel("Stop sharing").click();
  await expect(bob.getByRole("heading", { name: "There is no such study." })).toBeVisible();
  await expect(notation(bob)).toBeHidden();
});

test("a lesson is set, drilled and printed, and a public chapter is embedded", async ({ site, member, visitor }) => {
  const [coach, ann] = [await member("Coach", { admin: true }), await member("Ann", PHONE)];
  const { id } = (await (await coach.request.get("/data/admin?section=members&search=Ann&page=1")).json()).members
    .rows[0];
  const action = { type: "set_details", member: id, details: [{ groups: ["Class"] }] };
  await expect(await coach.request.post("/form/admin", { data: { action } })).toBeOK();
  const path = await studyFromFile(coach);
  await coach.getByLabel("Who may read it").selectOption("Everyone");
  await press(coach, "Set up a position");
  await coach.locator(".analysis-setup").getByRole("button", { name: "Add chapter" }).click();
  await expect(coach.getByLabel("This chapter's name")).toHaveValue("Chapter 3");
  await coach.getByLabel("Kind").selectOption("Play it out against an engine");
  await menu(coach, "Learn");
  await press(coach, "Set this lesson");
  await expect(coach.locator(".lesson")).toContainText("Ann");

  await open(ann, "/learn");
  await ann.getByRole("link", { name: /0 of 3 done/ }).click();
  await ann.getByRole("combobox", { name: "Chapter" }).selectOption({ index: 1 });
  await expect(verdict(ann)).toContainText("You play Black");
  await inspect(ann, "repertoire");
  for (const uci of ["c7c5", "e7e5", "b8c6"]) {
    await move(ann, uci);
  }
  await press(ann, "Next line");
  for (const uci of ["e7e5", "d7d5"]) {
    await move(ann, uci);
  }
  await expect(verdict(ann)).toContainText("Done");
  await press(ann, "Next chapter");
  await press(ann, "Play it out as White");
  await ann.locator(".game").waitFor();

  await open(coach, "/learn");
  await expect(coach.getByRole("row", { name: /Ann/ }).getByRole("cell")).toHaveText(["·", "1", "Game"]);
  await inspect(coach, "learn");
  await coach.getByRole("link", { name: "Worksheet" }).click();
  await expect(coach.locator("figure")).toHaveCount(2);
  await inspect(coach, "worksheet");

  const reader = await visitor();
  await reader.goto(`${site.url.replace("127.0.0.1", "localhost")}/healthz`);
  await reader.setContent(`<iframe src="${site.url}${path}/embed" width="640" height="440"></iframe>`);
  const frame = reader.frameLocator("iframe");
  await frame.locator("html[data-hydrated]").waitFor({ state: "attached" });
  await frame.getByRole("button", { name: "Nf3" }).click();
  await expect(frame.locator(".shapes path")).toHaveCount(1);
  await open(reader, `${path}/embed`);
  await inspect(reader, "embed");
  expect((await reader.request.get(path)).headers()["content-security-policy"]).toContain("frame-ancestors 'none'");
});
