import type { Page } from "@playwright/test";
import { choose, expect, inspect, LAPTOP, open, PHONE, press, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

const SCREENS = [
  [1280, 590],
  [1536, 730],
  [1024, 700],
  [740, 360],
  [375, 600],
  [360, 640],
  [320, 568],
];

/** The things that are partly off the screen, or under something else. */
function outOfView(page: Page, selector: string): Promise<string[]> {
  return page.locator(selector).evaluateAll((elements) =>
    elements.flatMap((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const points = [left + 5, right - 5].flatMap((x) => [top + 5, bottom - 5].map((y) => [x, y]));
      const isShown = points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
      return isShown ? [] : [`${element.className} on ${innerWidth}x${innerHeight}`];
    }),
  );
}

async function challenge(page: Page, name: string): Promise<void> {
  await open(page, `/play?challenge=${name}`);
  await press(page, "Send the challenge");
}

test("the board, the clocks and an offer are in view on every screen, whoever challenges", async ({ member }) => {
  const name = "WWWWWWWWWWWWWWWWWWWW";
  const [vera, judit] = await Table.underWay(await member(name), await member("Judit"), { rated: false });
  await challenge(await member("Nona"), name);
  await press(judit.page, "Draw");
  await expect(vera.page.locator(".tray")).toContainText("Nona challenges you");
  await expect(vera.page.getByRole("button", { name: "Accept the draw" })).toBeEnabled();
  await vera.page.evaluate(() => document.documentElement.style.setProperty("--font", "DejaVu Sans"));
  for (const [width, height] of SCREENS) {
    await vera.page.setViewportSize({ width, height });
    await vera.page.evaluate(() => scrollTo(0, 0));
    expect.soft(await outOfView(vera.page, ".game > .board, .clock, .question .button, nav .count")).toEqual([]);
    expect.soft(await vera.page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    if (process.env.SCREENSHOTS) await vera.page.screenshot({ path: `screenshots/offer-${width}x${height}.png` });
  }
});

for (const [size, options] of Object.entries({ phone: PHONE, laptop: LAPTOP })) {
  const twice = async (page: Page, name: string) => {
    const button = page.getByRole("button", { name });
    await expect(button).toBeEnabled();
    await button.scrollIntoViewIfNeeded();
    const { x, y, width, height } = (await button.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    if (size === "laptop") return page.mouse.dblclick(x + width / 2, y + height / 2, { delay: 60 });
    for (const _ of [1, 2]) await page.touchscreen.tap(x + width / 2, y + height / 2);
  };

  test(`on a ${size}, a double tap does one thing, and each answer names its offer`, async ({ member }) => {
    const [vera, judit] = await Table.underWay(await member("Vera", options), await member("Judit"), { rated: false });
    await press(judit.page, "Take back");
    await expect(vera.page.getByRole("button", { name: "Allow the takeback" })).toBeVisible();
    await press(judit.page, "Pause");
    await expect(judit.page.getByRole("button", { name: "Pause" })).toBeDisabled();
    await twice(vera.page, "Allow the takeback");
    await expect(vera.moves).toHaveCount(1);
    await expect(judit.page.locator(".clock.running")).toHaveCount(1);
    await expect(judit.page.getByText("to make a first move")).toHaveCount(0);

    await press(judit.page, "Pause");
    await press(vera.page, "Accept the pause");
    await expect(vera.headline).toContainText("Paused by agreement");
    await twice(vera.page, "Resign");
    await expect(vera.page.getByRole("group", { name: "Resign this game?" })).toBeVisible();
    await expect(judit.headline).toContainText("Paused by agreement");
    await press(vera.page, "Yes, resign");
    await expect(judit.headline).toContainText("Black wins by resignation");
    expect(await vera.page.evaluate(() => Boolean(document.activeElement?.closest(".game")))).toBe(true);

    await open(vera.page, "/");
    await choose(vera.page, "opponent", "engine");
    await twice(vera.page, "5+3");
    await vera.page.locator(".game.playing").waitFor();
    await open(vera.page, "/");
    await expect(vera.page.locator(".yours .game-card")).toHaveCount(1);
    await inspect(vera.page, "home-playing");
  });
}

test("a move that does not arrive is not shown as played, and notices go with their cause", async ({ member }) => {
  const page = await member("Vera", PHONE);
  let isCut = false;
  await page.routeWebSocket(/socket\/game/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => isCut || server.send(message));
  });
  const [vera, judit] = await Table.underWay(page, await member("Judit"));
  isCut = true;
  await vera.drag("g1", "f3");
  await expect(vera.headline).toHaveText("Nf3 has not reached the server yet");
  await expect(vera.moves).toHaveCount(2);
  const clock = page.getByRole("timer", { name: "White's clock" });
  await expect(clock).not.toHaveText((await clock.textContent()) ?? "");

  await page.context().setOffline(true);
  await press(page, "Draw");
  await page.getByLabel("Write a message").fill("My train is in a tunnel");
  await page.keyboard.press("Enter");
  await expect(page.getByText("There is no connection")).toHaveCount(2);
  await inspect(page, "game-cut-off");
  isCut = false;
  await page.context().setOffline(false);
  await expect(judit.moves).toHaveCount(3);
  await expect(page.getByText("There is no connection")).toHaveCount(0);
  await page.getByLabel("Write a message").press("Enter");
  await expect(judit.page.getByRole("log")).toHaveText("Vera My train is in a tunnel");
  await expect(page.getByLabel("Write a message")).toHaveValue("");
});

test("a link waits for its maker, and takes nobody out of a game", async ({ member }) => {
  const [vera, judit, nona] = [await member("Vera"), await member("Judit", PHONE), await member("Nona")];
  await open(vera, "/play");
  await choose(vera, "opponent", "friend");
  await choose(vera, "clock", "1800+0");
  await choose(vera, "side", "black");
  await press(vera, "Make a link");
  const link = await vera.getByLabel("Send this link").inputValue();
  await vera.goto("about:blank");
  await open(judit, "/players");
  await open(judit, link);
  await expect(judit.getByText("Vera is not on the site at the moment")).toBeVisible();
  await inspect(judit, "invitation-away");

  const [table] = await Table.underWay(vera, nona);
  const game = vera.url();
  await press(vera, "Previous move");
  await press(judit, "Accept");
  await expect(judit.getByText(/White has \d+ s to make a first move/)).toBeVisible();
  await expect(vera.getByRole("link", { name: "Another game has begun" })).toBeVisible();
  expect(vera.url()).toBe(game);
  await expect(table.moves).toHaveCount(2);
  await judit.goBack();
  await expect(judit).toHaveURL(/\/players$/);
});

test("a rematch offer can be withdrawn, and lapses when its sender leaves", async ({ member }) => {
  const [vera, judit] = await Table.between(await member("Vera"), await member("Judit"));
  const offer = (table: Table) => table.page.getByRole("button", { name: "Accept the rematch" });
  await press(vera.page, "Abort");
  await press(vera.page, "Rematch");
  await expect(offer(judit)).toBeVisible();
  await press(vera.page, "Withdraw the offer");
  await expect(offer(judit)).toHaveCount(0);
  await press(judit.page, "Rematch");
  await expect(offer(vera)).toBeVisible();
  await judit.page.getByRole("link", { name: "Players" }).click();
  await expect(offer(vera)).toHaveCount(0);
});

test("the screen stays awake for a game, and arrow keys choose a promotion", async ({ member }) => {
  const page = await member("Vera");
  await page.addInitScript(() => {
    const count = (change: number) => {
      sessionStorage.locks = Number(sessionStorage.locks ?? 0) + change;
    };
    const request = async () => {
      count(1);
      return { release: () => count(-1) };
    };
    Object.defineProperty(navigator, "wakeLock", { value: { request } });
  });
  const locks = () => page.evaluate(() => sessionStorage.locks);
  const form = { opponent: "engine", level: "1", side: "white", clock: "600+0", fen: "7k/P7/8/8/8/8/8/4K3 w K e6" };
  await open(page, await (await page.request.post("/form/new-game", { form })).json());
  const table = new Table(page);
  await expect.poll(locks).toBe("1");
  await table.play("a7a8");
  await expect(page.getByRole("button", { name: "Promote to queen" })).toBeFocused();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(table.moves.first()).toHaveText("a8=R+");
  await expect(table.moves).toHaveCount(2);
  await press(page, "Resign");
  await press(page, "Yes, resign");
  await expect(table.headline).toContainText("Draw: a player resigned, but the opponent could not mate");
  await expect.poll(locks).toBe("0");
});

test("a game's page fetches no other section, and one that cannot be fetched can be tried again", async ({
  member,
  browser,
}) => {
  const { page: player } = await Table.againstEngine(await member("Vera"));
  const page = await browser.newPage();
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(...(request.url().match(/split_\w+\.wasm/) ?? [])));
  await open(page, player.url());
  expect(fetched).toEqual(["split_game.wasm"]);

  await page.route(/\.wasm$/, (route) => route.abort());
  await page.getByRole("link", { name: "Archive" }).click();
  await expect(page.getByRole("heading", { name: "The server cannot be reached" })).toBeVisible();
  await page.unrouteAll();
  await press(page, "Try again");
  await expect(page.getByRole("heading", { name: "Archive" })).toBeVisible();
  await page.close();
});
