// Playwright needs a Firefox of its own. Puppeteer drives a stock one, by WebDriver BiDi.
import { networkInterfaces } from "node:os";
import puppeteer from "puppeteer-core";
import { installed } from "../support/browsers.ts";
import { choose, expect, LAPTOP, open, PHONE, press, test } from "../support/fixtures.ts";
import { PASSWORD } from "../support/site.ts";
import { Table } from "../support/table.ts";

const executablePath = installed("firefox", "firefox-esr");

test("a whole game is played in Firefox, from logging in to the rematch", async ({ site, member }) => {
  test.skip(!executablePath, "needs Firefox");
  const judit = new Table(await member("Judit", PHONE));
  await open(judit.page, "/play");
  await choose(judit.page, "opponent", "anyone");
  await choose(judit.page, "clock", "1800+0");
  await choose(judit.page, "side", "black");
  await press(judit.page, "Find an opponent");
  site.command(["user", "add", "Vera", "--password-stdin"], PASSWORD);

  const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: LAPTOP.viewport });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    const click = (selector: string) => page.locator(selector).click();
    const cell = (square: string) => `[role=gridcell][data-square=${square}]`;
    const headline = (words: string) => page.waitForSelector(`.headline ::-p-text(${words})`);

    await page.goto(`${site.url}/login`);
    await page.waitForSelector("html[data-hydrated]");
    await page.type("[name=name]", "Vera");
    await page.type("[name=password]", PASSWORD);
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
    await page.waitForSelector("html[data-hydrated]");
    await click("button[value='1800+0']");

    await headline("Your move");
    await click(cell("e2"));
    await click(cell("e4"));
    await judit.play("e7e5");
    await headline("Your move");
    await page.hover(cell("f1"));
    await page.mouse.down();
    await page.hover(cell("c4"));
    await page.mouse.up();
    for (const [reply, typed] of [
      ["b8c6", "Qh5"],
      ["g8f6", "Qxf7"],
    ]) {
      await judit.play(reply);
      await headline("Your move");
      await page.type(".panel .move-box input", typed);
      await page.keyboard.press("Enter");
    }
    await headline("White wins by checkmate");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: "screenshots/firefox.png" });

    await press(judit.page, "Rematch");
    await click(".question .primary[aria-disabled=false]");
    await judit.play("d2d4");
    await page.waitForSelector(".moves ::-p-text(d4)");
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
  }
});

test("Firefox plays the video without H.264", async ({ site }) => {
  test.skip(!executablePath, "needs Firefox");
  const addresses = Object.values(networkInterfaces()).flat();
  const hasNetwork = addresses.some((address) => address?.family === "IPv4" && !address.internal);
  test.skip(!hasNetwork, "Firefox makes no WebRTC connection on a machine that has only loopback");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    await page.goto(`${site.url}/live`);
    await page.waitForSelector(".screen .badge ::-p-text(Live)");
    const shades = await page.$eval("video", async (video) => {
      for (let frame = 0; frame < 20; frame++) await new Promise((shown) => video.requestVideoFrameCallback(shown));
      const canvas = new OffscreenCanvas(240, 240).getContext("2d") as OffscreenCanvasRenderingContext2D;
      canvas.drawImage(video, 0, 0, 240, 240);
      // The bases of the pawns on e7 and e2.
      return [75, 175].map((y) => canvas.getImageData(130, y, 1, 1).data[1]);
    });
    expect(shades[0]).toBeLessThan(40);
    expect(shades[1]).toBeGreaterThan(215);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: "screenshots/firefox-video.png" });
  } finally {
    await browser.close();
  }
});
