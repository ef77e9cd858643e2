// Measures the video on Linux, over loopback.
import { execFileSync, spawn } from "node:child_process";
import { createWriteStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { Chess } from "chess.js";
import { expect, open } from "../support/fixtures.ts";
import { kill, program, type Site } from "../support/site.ts";
import { test } from "../support/video.ts";

const [WIDTH, HEIGHT, FRAME_MS] = [800, 600, 40];
/** Each frame has the low bits of the time, as black and white bars along its top. */
const [BITS, BAR_HEIGHT] = [16, 32];
const VIEWERS = 100;
/** Longer than a bridge goes on sending after the last viewer has left. */
const IDLE_MS = 4500;

function report(what: string, milliseconds: number[]): void {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const [median, high, most] = [0.5, 0.95, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1));
  console.log(`${what}: median ${median} ms, 95th percentile ${high} ms, most ${most} ms, of ${sorted.length}`);
}

/** A camera on a named pipe, whose scene is restless enough to use the whole bit rate. Returns its off switch. */
function film(pipe: string): () => void {
  execFileSync("mkfifo", [pipe]);
  const waves = (index: number) => 128 + 40 * Math.sin((index % WIDTH) / 9) * Math.sin(index / WIDTH / 7);
  const scene = Uint8Array.from({ length: 2 * WIDTH * HEIGHT }, (_, index) => waves(index) + 24 * Math.random());
  const output = createWriteStream(pipe).on("error", () => {});
  output.write(`YUV4MPEG2 W${WIDTH} H${HEIGHT} F${1000 / FRAME_MS}:1 Ip C420jpeg\n`);
  const began = Date.now();
  let timer: NodeJS.Timeout;
  const shoot = () => {
    const [now, frame] = [Date.now(), Buffer.alloc(WIDTH * HEIGHT * 1.5, 128)];
    timer = setTimeout(shoot, FRAME_MS - ((now - began) % FRAME_MS));
    frame.set(scene.subarray((Math.floor(now / 30) % HEIGHT) * (WIDTH - 1)).subarray(0, WIDTH * HEIGHT));
    for (let bar = 0; bar < BITS * BAR_HEIGHT; bar++) {
      frame.fill((now >> (bar % BITS)) & 1 ? 235 : 16, (bar * WIDTH) / BITS, ((bar + 1) * WIDTH) / BITS);
    }
    if (output.writableLength < frame.length) {
      output.write(Buffer.concat([Buffer.from("FRAME\n"), frame]));
    }
  };
  shoot();
  return () => clearTimeout(timer);
}

/** From the start of navigation, in a new browser profile, when nobody else is watching. */
async function firstPictures(visitor: () => Promise<Page>): Promise<number[]> {
  const times = [];
  for (let visit = 0; visit < 5; visit++) {
    const page = await visitor();
    await sleep(IDLE_MS);
    await page.goto("/live", { waitUntil: "commit" });
    const isShown = () => {
      const video = document.querySelector("video");
      return video?.checkVisibility() && video.readyState >= video.HAVE_CURRENT_DATA && performance.now();
    };
    times.push(Number(await (await page.waitForFunction(isShown)).jsonValue()));
    await page.goto("about:blank");
  }
  return times;
}

/** The age of each frame as the page is given it. */
function frameAges(page: Page): Promise<number[]> {
  return page.locator("video").evaluate(
    async (video: HTMLVideoElement, [bits, barHeight]) => {
      const bars = new OffscreenCanvas(bits, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
      const ages = [];
      while (ages.length < 250) {
        await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
        const now = Date.now();
        bars.drawImage(video, 0, barHeight / 2, video.videoWidth, 1, 0, 0, bits, 1);
        const levels = bars.getImageData(0, 0, bits, 1).data.filter((_, index) => index % 4 === 1);
        const stamp = [...levels].reduce((sum, level, bit) => sum + (level > 128 ? 2 ** bit : 0), 0);
        ages.push((now - stamp) % 2 ** bits);
      }
      return ages;
    },
    [BITS, BAR_HEIGHT],
  );
}

/** From sending a move to its acknowledgement, in short games against the engine. */
async function moveTimes(page: Page): Promise<number[]> {
  const times = [];
  for (let games = 0; games < 6; games++) {
    const form = { opponent: "engine", level: "1", side: "white", clock: "600+0" };
    const id = (await (await page.request.post("/form/new-game", { form })).json()).slice(1);
    const client = await page.evaluateHandle((id) => {
      const socket = new WebSocket(`ws://${location.host}/socket/game/${id}`);
      const reply = (type: string) =>
        new Promise((resolve) =>
          socket.addEventListener("message", ({ data }) => JSON.parse(data).type === type && resolve(0)),
        );
      return { socket, reply, ready: reply("snapshot") };
    }, id);
    const chess = new Chess();
    while (chess.moveNumber() <= 10 && !chess.isGameOver()) {
      const [ply, uci] = [chess.history().length, chess.moves({ verbose: true })[0].lan];
      const time = await client.evaluate(
        async ({ socket, reply, ready }, move) => {
          await ready;
          const began = performance.now();
          socket.send(JSON.stringify({ type: "move", ...move }));
          await reply("ack");
          return performance.now() - began;
        },
        { ply, uci },
      );
      times.push(time);
      while (chess.history().length < ply + 2 && !chess.isGameOver()) {
        await sleep(100);
        chess.loadPgn(await (await page.request.get(`/game/export/${id}`)).text());
      }
    }
    await client.evaluate(({ socket }) => socket.send(JSON.stringify({ type: "resign" })));
  }
  return times;
}

/** The server's share of a core over ten seconds, and its resident megabytes. */
async function load(site: Site): Promise<{ share: string; megabytes: number }> {
  // biome-ignore lint/complexity/useLiteralKeys: the process is private to everything but this measurement
  const read = (file: string) => readFileSync(`/proc/${site["server"]?.pid}/${file}`, "utf8");
  const ticks = () =>
    read("stat")
      .split(" ")
      .slice(13, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  const before = ticks();
  await sleep(10_000);
  return {
    share: `${(ticks() - before) / 10}% of a core`,
    megabytes: Number(read("status").match(/VmRSS:\s*(\d+)/)?.[1]) / 1024,
  };
}

test("the simulated camera", async ({ site, visitor }) => {
  report("first picture, simulated", await firstPictures(visitor));
  await sleep(IDLE_MS);
  console.log(`server with nobody watching: ${(await load(site)).share}`);
  await open(await visitor(), "/live");
  console.log(`server with one watching the board at rest: ${(await load(site)).share}`);
});

test("a bridge's camera", async ({ site, restartWith, filmedRobot, visitor, member }) => {
  test.setTimeout(600_000);
  await restartWith({ KEMPELEN_VIDEO_VIEWERS: `${VIEWERS + 1}`, KEMPELEN_VIDEO_VIEWERS_PER_ADDRESS: `${VIEWERS + 1}` });
  const stopFilming = film(join(site.folder, "camera"));
  await filmedRobot(`source = "camera"`);
  report("first picture, through ffmpeg", await firstPictures(visitor));
  const watcher = await visitor();
  await open(watcher, "/live");
  await expect(watcher.locator("video")).toBeVisible();
  await sleep(2000);
  report("source to decoded frame", await frameAges(watcher));
  const board = (await watcher.locator(".robot-status h2 a").getAttribute("href"))?.split("/").pop();
  await watcher.goto("about:blank");

  const player = await member("Vera");
  await player.goto("/healthz");
  report("a move, with no viewers", await moveTimes(player));
  const alone = await load(site);
  const audience = spawn(program("kempelen-audience"), [`${site.url}/video/${board}/whep`, `${VIEWERS}`], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(audience.stdout)[Symbol.asyncIterator]();
  const received = async (): Promise<number[]> => {
    audience.stdin.write("\n");
    return JSON.parse((await lines.next()).value);
  };
  try {
    await expect.poll(async () => Math.min(...(await received())), { timeout: 120_000 }).toBeGreaterThan(0);
    const [crowded, bytes] = [await load(site), await received()];
    const [least, most] = [Math.min(...bytes), Math.max(...bytes)].map((count) => ((count * 8) / 1e7).toFixed(2));
    const each = ((crowded.megabytes - alone.megabytes) / VIEWERS).toFixed(2);
    console.log(`${VIEWERS} viewers got ${least} to ${most} Mbit/s: server at ${crowded.share}, ${each} MB a viewer`);
    report(`a move, with ${VIEWERS} viewers`, await moveTimes(player));
  } finally {
    stopFilming();
    await kill(audience);
  }
});
