import { execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { chmodSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, inspect, open, PHONE, press } from "../support/fixtures.ts";
import { kill } from "../support/site.ts";
import { Table } from "../support/table.ts";
import { test } from "../support/video.ts";

const note = (page: Page) => page.locator(".camera-note");

async function expectVideo(page: Page): Promise<void> {
  await expect(page.locator(".screen .badge")).toHaveText("Live");
  const frames = () =>
    page.locator("video").evaluate((video: HTMLVideoElement) => video.getVideoPlaybackQuality().totalVideoFrames);
  await expect.poll(frames).toBeGreaterThan((await frames()) + 5);
  await expect(note(page)).toBeEmpty();
}

/** The brightness, from 0 to 255, of the picture on show at a point given in shares of its width and height. */
function brightness(page: Page, [across, down]: number[]): Promise<number> {
  return page.locator(".screen :is(video, img):visible").evaluate(
    (picture: HTMLVideoElement, [x, y]) => {
      const canvas = new OffscreenCanvas(240, 240).getContext("2d") as OffscreenCanvasRenderingContext2D;
      canvas.drawImage(picture, 0, 0, 240, 240);
      return canvas.getImageData(x * 240, y * 240, 1, 1).data[1];
    },
    [across, down],
  );
}

/** Where the simulated camera shows the base of a piece on this square. */
function baseOf(square: string): number[] {
  return [(square.charCodeAt(0) - 97 + 2.5) / 12, (10 - Number(square[1]) + 0.75) / 12];
}

/** Four seconds in which a dark piece leaves the left half for the right. */
function makeClip(path: string): void {
  const scene =
    "color=white:s=320x240:r=20:d=4[b];color=black:s=80x80[p];[b][p]overlay=x='40+160*gt(t,2)':y=80:shortest=1";
  execFileSync("ffmpeg", ["-v", "error", "-filter_complex", scene, "-c:v", "mpeg4", "-f", "avi", path]);
}

test("the simulated camera shows a move to a visitor, and returns after a restart", async ({
  site,
  member,
  visitor,
}) => {
  const [watcher, player] = [await visitor(PHONE), await member("Vera")];
  await open(watcher, "/live");
  await expectVideo(watcher);
  await expect(watcher.getByLabel("Simulated camera")).toHaveJSProperty("muted", true);
  await expect.poll(() => brightness(watcher, baseOf("d4"))).toBeLessThan(170);

  await open(player, "/live");
  await player.getByLabel("Colour").selectOption("white");
  await press(player, "Join the queue");
  await press(player, "Start the game");
  await player.waitForURL(/\/\w{8}$/);
  const table = new Table(player);
  await table.awaitTurn();
  await table.click("d2", "d4");
  await expect.poll(() => brightness(watcher, baseOf("d4"))).toBeGreaterThan(230);
  await expectVideo(player);
  await inspect(watcher, "video-live");

  await press(watcher, "Full screen");
  await expect.poll(() => watcher.evaluate(() => document.fullscreenElement?.tagName)).toBe("VIDEO");
  await watcher.evaluate(() => document.exitFullscreen());
  await press(watcher, "Picture in picture");
  await expect.poll(() => watcher.evaluate(() => document.pictureInPictureElement?.tagName)).toBe("VIDEO");
  await watcher.evaluate(() => document.exitPictureInPicture());

  await site.crash();
  await expect(watcher.locator("video")).toBeHidden();
  await site.start();
  await expectVideo(watcher);
  await expect.poll(() => brightness(watcher, baseOf("d4"))).toBeGreaterThan(230);
});

test("a separate bridge publishes a file, and each of its faults is named and passes", async ({
  site,
  visitor,
  filmedRobot,
}) => {
  const [page, clip, ffmpeg] = [await visitor(), join(site.folder, "clip.avi"), join(site.folder, "ffmpeg")];
  const settings = `source = "${clip}"\nffmpeg = "${ffmpeg}"`;
  const robot = await filmedRobot(settings);
  await open(page, "/live");
  await expect(note(page)).toContainText("the camera is unplugged");
  makeClip(`${clip}.part`);
  renameSync(`${clip}.part`, clip);
  await expect(note(page)).toContainText("needs ffmpeg (sudo apt install ffmpeg)");
  await inspect(page, "video-fault");
  writeFileSync(ffmpeg, `#!/bin/sh\necho $$ > "$0.pid"\ntest -e "$0.broken" || exec ffmpeg "$@"\n`);
  chmodSync(ffmpeg, 0o755);
  await expectVideo(page);
  const often = { intervals: [100] };
  await expect.poll(() => brightness(page, [0.75, 0.5]), often).toBeGreaterThan(230);
  await expect.poll(() => brightness(page, [0.75, 0.5]), often).toBeLessThan(30);

  writeFileSync(`${ffmpeg}.broken`, "");
  process.kill(Number(readFileSync(`${ffmpeg}.pid`, "utf8")), "SIGKILL");
  await expect(note(page)).toContainText("the camera gives no picture");
  await expect(page.locator(".robot-status .state")).toHaveText("Ready");
  renameSync(`${ffmpeg}.broken`, `${ffmpeg}.mended`);
  await expectVideo(page);

  await robot.crashBridge();
  await expect(note(page)).toContainText("the camera is not connected");
  await filmedRobot(settings);
  await expectVideo(page);
});

test("where UDP is blocked the page shows stills, until the video gets through", async ({ visitor }) => {
  const [page, firewall] = [await visitor(PHONE), createSocket("udp4").bind(0, "127.0.0.1").unref()];
  await once(firewall, "listening");
  await page.route("**/whep", async (route) => {
    const response = await route.fetch();
    const body = (await response.text()).replace(/\d+ typ host/g, `${firewall.address().port} typ host`);
    await route.fulfill({ response, body });
  });
  await open(page, "/live");
  await expect(note(page)).toHaveText(
    "The video cannot get through this network. Showing a still picture each second.",
  );
  expect(await brightness(page, baseOf("e7"))).toBeLessThan(30);
  expect(await brightness(page, baseOf("e2"))).toBeGreaterThan(230);
  for (let still = 0; still < 2; still++) {
    await page.waitForResponse((response) => response.url().includes("/still") && response.ok());
  }
  await inspect(page, "video-stills");
  await page.unroute("**/whep");
  await expectVideo(page);
  firewall.close();
});

test("viewers past the limits get less, and an admin can stop it all", async ({ restartWith, member, visitor }) => {
  await restartWith({ KEMPELEN_VIDEO_VIEWERS: "1" });
  const [admin, second] = [await member("Ada", { admin: true }), await visitor()];
  await open(admin, "/board/1/operate");
  await expectVideo(admin);
  await open(second, "/live");
  await expect(note(second)).toHaveText("Too many are watching the video. Showing a still picture each second.");
  await inspect(admin, "video-operator");

  await press(admin, "Switch the camera off");
  for (const page of [admin, second]) {
    await expect(note(page)).toHaveText("The camera is switched off.");
    await expect(page.locator(".screen")).toHaveCount(0);
  }
  await second.goto("about:blank");
  await press(admin, "Switch the camera on");
  await expectVideo(admin);

  await restartWith({ KEMPELEN_VIDEO_VIEWERS: "0", KEMPELEN_STILL_VIEWERS: "0" });
  await expect(note(admin)).toHaveText("Too many are watching the video. Showing the digital board alone.");
});

test("a page of another site can publish, with sound, for a board whose bridge is away", async ({ site, visitor }) => {
  const [tool, page, token] = [await visitor(), await visitor(), site.command(["board", "add", "Hall"])];
  await tool.goto(`${site.url.replace("127.0.0.1", "localhost")}/healthz`);
  await tool.evaluate(
    async ([url, token]) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 240 });
      const paint = canvas.getContext("2d") as CanvasRenderingContext2D;
      setInterval(() => {
        paint.fillStyle = "white";
        paint.fillRect(0, 0, 160, 240);
      }, 100);
      const peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
      peer.addTransceiver("audio", { direction: "sendonly" });
      peer.addTransceiver(canvas.captureStream().getVideoTracks()[0], { direction: "sendonly" });
      await peer.setLocalDescription();
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/sdp" };
      const response = await fetch(`${url}/video/whip`, { method: "POST", headers, body: peer.localDescription?.sdp });
      await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
      if (!response.headers.get("location")) throw new Error("the connection's address is hidden");
      Object.assign(window, { peer });
    },
    [site.url, token],
  );
  await open(page, "/live");
  await expectVideo(page);
  expect(await brightness(page, [0.25, 0.5])).toBeGreaterThan(230);
  expect(await brightness(page, [0.75, 0.5])).toBeLessThan(30);
});

test("FFmpeg publishes by WHIP, and those who cannot get video get stills", async ({ site, restartWith, visitor }) => {
  const ffmpeg = process.env.KEMPELEN_TEST_WHIP_FFMPEG ?? "";
  test.skip(!ffmpeg, "needs FFmpeg 8 or later, named by KEMPELEN_TEST_WHIP_FFMPEG");
  // With an address for the outside too, which FFmpeg must not be given first.
  await restartWith({ KEMPELEN_VIDEO_VIEWERS: "1", KEMPELEN_VIDEO_PUBLIC_ADDRESS: "127.0.0.9:9" });
  const scene = "color=white:s=1280x720:r=15,drawbox=x=640:w=640:t=fill";
  const words = `-v error -re -f lavfi -i ${scene} -f lavfi -i sine=r=48000 -ac 2 -c:a libopus -c:v libx264 \
    -preset veryfast -profile:v high -bf 0 -g 15 -pix_fmt yuv420p -f whip -authorization`.split(/\s+/);
  const token = site.command(["board", "add", "Hall"]);
  const tool = spawn(ffmpeg, [...words, token, `${site.url}/video/whip`], { stdio: ["ignore", "ignore", "inherit"] });
  try {
    await expect.poll(async () => (await fetch(`${site.url}/live`)).text()).toContain("Hall");
    const [first, second] = [await visitor(), await visitor(PHONE)];
    await open(first, "/live");
    await expectVideo(first);
    await open(second, "/live");
    await expect(note(second)).toContainText("Showing a still picture each second.");
    for (const page of [first, second]) {
      expect(await brightness(page, [0.25, 0.5])).toBeGreaterThan(230);
      expect(await brightness(page, [0.75, 0.5])).toBeLessThan(30);
    }
  } finally {
    await kill(tool);
  }
});
