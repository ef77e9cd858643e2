import type { Page } from "@playwright/test";
import { atBothSizes, expect, inspect, menu, open, PHONE, press, secondTab, test } from "../support/fixtures.ts";
import { PASSWORD } from "../support/site.ts";
import { Table } from "../support/table.ts";

const ROSTER = [
  "Mitglieder 2027;;;;",
  "Name;E-Mail;DWZ;Team;Parent;Phone",
  "Menchik, Vera;vera@example.org;1.850;First team;;1",
  "Zoë Köhler;;900;U12;Vera Menchik;2",
  "Ann Lee;;strong;;;3",
].join("\r\n");

async function join(page: Page, link: string, name: string, button = "Sign up"): Promise<void> {
  await open(page, link);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("main").getByRole("button", { name: button }).click();
  await expect(page.getByRole("heading", { name: `Welcome, ${name}` })).toBeVisible();
}

function chooseRoster(page: Page): Promise<void> {
  const file = { name: "roster.csv", mimeType: "text/csv", buffer: Buffer.from(ROSTER, "latin1") };
  return page.getByLabel("The roster", { exact: true }).setInputFiles(file);
}

atBothSizes((size) => {
  test("a club is named, brings its roster in, and keeps its junior safe", async ({ site, visitor }) => {
    const admin = await visitor({ ...size, timezoneId: "Europe/Vienna" });
    await join(admin, site.setupLink, "Wolfgang", "Create the admin");
    await admin.getByLabel("The club's name").fill("Rook & <Pawn>");
    await admin.getByLabel("Colour").fill("#aa2255");
    await expect(admin.getByLabel("Time zone")).toHaveValue("Europe/Vienna");
    await press(admin, "Save");
    await expect(admin.getByRole("banner")).toContainText("Rook & <Pawn>");
    const logo = { name: "logo.png", mimeType: "image/png" };
    await admin.getByLabel("Logo").setInputFiles({ ...logo, buffer: Buffer.from("no picture") });
    await expect(admin.getByText("A logo is a PNG or JPEG")).toBeVisible();
    await admin.getByLabel("Logo").setInputFiles({ ...logo, buffer: await admin.locator("h1").screenshot() });
    await expect(admin.getByRole("button", { name: "Remove the logo" })).toBeVisible();

    const tab = await secondTab(admin, "/admin/roster");
    for (const page of [tab, admin]) {
      await chooseRoster(page);
      await expect(page.getByText("Not imported yet: 2 new, 0 updated, 0 unchanged, 1 left out.")).toBeVisible();
    }
    await admin.getByRole("button", { name: "Import the roster" }).dblclick();
    await expect(admin.locator(".slip")).toHaveCount(2);
    await press(tab, "Import the roster");
    await expect(tab.getByText("Imported: 0 new, 0 updated, 2 unchanged")).toBeVisible();
    await inspect(admin, "welcome");
    await admin.emulateMedia({ media: "print" });
    await expect(admin.getByLabel("The club's name")).toBeHidden();
    await expect(admin.locator(".slip").last()).toContainText("Zoë Köhler");
    await admin.emulateMedia({ media: "screen" });

    const links = await admin.locator(".slip code").allTextContents();
    const [vera, junior, stranger] = [await visitor(size), await visitor(PHONE), await visitor(size)];
    await join(vera, links[0], "Vera");
    await join(junior, links[1], "Knightly");
    await open(vera, "/players");
    await expect(vera.getByRole("main")).toContainText("Zoë Köhler");
    await inspect(vera, "directory");

    const [white] = await Table.underWay(vera, junior);
    await expect(junior.getByLabel("Write a message")).toBeHidden();
    await press(junior, "Good luck");
    await inspect(junior, "junior-game");
    await open(stranger, white.page.url());
    await expect(stranger.getByRole("main")).toContainText("Anonymous");
    await expect(stranger.getByRole("main")).not.toContainText("Knightly");
    await menu(vera, "My juniors");
    await expect(vera.getByRole("log")).toContainText("Good luck");
    await vera.getByLabel("Allow free chat").check();
    await inspect(vera, "family");

    await junior.getByRole("link", { name: "Report" }).click();
    await junior.getByLabel("Insults or bullying").check();
    await junior.getByLabel("What has happened?").fill("She <b>always</b> wins");
    await inspect(junior, "report");
    await junior.context().setOffline(true);
    await press(junior, "Send the report");
    await expect(junior.getByText("The server cannot be reached")).toBeVisible();
    await junior.context().setOffline(false);
    await press(junior, "Send the report");
    await expect(junior.getByText("The admins have your report")).toBeVisible();
    await open(admin, "/admin");
    await press(admin, "Back up now");
    await expect(admin.getByText("The last was made on")).toBeVisible();
    await inspect(admin, "admin-concerns");
    await admin.getByRole("link", { name: "See to it" }).click();
    await expect(admin.getByRole("main")).toContainText("She <b>always</b> wins");
    await inspect(admin, "admin-reports");
    await open(admin, "/admin/members");
    await admin.getByText("Details", { exact: true }).first().click();
    await inspect(admin, "admin-details");
  });
});

test("news and dates reach the home page, and an old tab's text is not lost", async ({ member, visitor }) => {
  const admin = await member("Wolfgang", { admin: true });
  await open(admin, "/club");
  await admin.getByText("Write a post").click();
  await admin.getByLabel("Title").fill("We won");
  await admin.getByLabel("Text").fill("**4½** to 3½ <img src=x onerror=alert(1)>");
  await press(admin, "Publish");
  await expect(admin.locator(".prose")).toHaveText("4½ to 3½ <img src=x onerror=alert(1)>");
  await admin.getByText("Add a date").click();
  await admin.getByLabel("What").fill("Club night");
  await admin.getByLabel("When", { exact: true }).fill("2099-01-06T19:00");
  await admin.getByLabel("Every week until").fill("2099-01-20");
  await press(admin, "Add to the calendar");
  await expect(admin.getByRole("button", { name: "Call off" })).toHaveCount(3);
  await inspect(admin, "clubhouse");

  const tab = await secondTab(admin, "/club");
  for (const [page, text] of [
    [admin, "We won by a point"],
    [tab, "From the old tab"],
  ] as const) {
    await page.locator("article summary").click();
    await page.locator("article").getByLabel("Text").fill(text);
    await page.locator("article").getByRole("button", { name: "Save" }).click();
    await expect(admin.locator(".prose")).toHaveText("We won by a point");
  }
  await expect(tab.getByText("another admin has changed this")).toBeVisible();
  await expect(tab.locator("article").getByLabel("Text")).toHaveValue("From the old tab");

  const guest = await visitor();
  await open(guest, "/");
  await expect(guest.getByRole("main")).toContainText("We won");
  await inspect(guest, "noticeboard");
  await open(admin, "/admin/club");
  await Promise.all([admin.waitForResponse("**/form/admin"), admin.getByLabel("For members only").check()]);
  await open(guest, "/club");
  await expect(guest.getByText("Ask one of the club's admins")).toBeVisible();
  await inspect(guest, "members-only");
});

test("a slow game tells of each turn, and plays a planned move after a restart", async ({ site, member }) => {
  const [white, black] = await Table.underWay(await member("Vera"), await member("Judit", PHONE), { clock: "days-3" });
  await inspect(black.page, "slow-game");
  await black.page.getByRole("link", { name: "Conditional moves" }).click();
  await expect(black.page.getByRole("heading", { name: "Conditional moves" })).toBeVisible();
  await black.click("g1", "f3");
  await black.click("b8", "c6");
  await press(black.page, "Save the line");
  await expect(black.page.locator(".plan .rows")).toContainText("Nf3 Nc6");
  await inspect(black.page, "plan");

  await open(white.page, "/");
  await expect(white.page.getByRole("heading", { name: "Your turn" })).toBeVisible();
  await inspect(white.page, "your-turn");
  await site.crash();
  await site.start();
  await open(white.page, "/inbox");
  await inspect(white.page, "inbox");
  await white.page.getByText("It is your turn against Judit").click();
  await white.play("g1f3");
  await expect(white.page.locator(".pieces .black.knight[data-square=c6]")).toBeVisible();

  await open(black.page, "/settings");
  await press(black.page, "Start a holiday");
  await expect(black.page.getByText("You have 23 days left")).toBeVisible();
  await inspect(black.page, "settings-holiday");
});

test("the installed site says when it cannot be reached", async ({ site, visitor }) => {
  const page = await visitor({ ...PHONE, serviceWorkers: "allow" });
  await open(page, "/");
  const address = await page.locator("link[rel=manifest]").getAttribute("href");
  const { icons, display } = await (await page.request.get(address ?? "")).json();
  expect(display).toBe("standalone");
  for (const { src } of icons) await expect(await page.request.get(src)).toBeOK();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await site.crash();
  await page.goto("/players");
  await expect(page.getByRole("heading")).toContainText("connection");
  await inspect(page, "offline");
  await site.start();
  await page.getByText("Try again").click();
  await expect(page.getByRole("heading", { name: "Players" })).toBeVisible();
});

test("a game goes on through an update of the server", async ({ site, member }) => {
  const [white, black] = await Table.underWay(await member("Vera"), await member("Judit"));
  // A new version no longer has the old one's files.
  await white.page.route("**/page.js", (route) =>
    route.request().method() === "HEAD" ? route.fulfill({ status: 404 }) : route.continue(),
  );
  await site.crash();
  await Promise.all([white.page.waitForEvent("load"), site.start()]);
  await white.page.locator(".game[data-link=live]").waitFor();
  await white.play("g1f3");
  await black.play("b8c6");
  await white.awaitTurn();
});
