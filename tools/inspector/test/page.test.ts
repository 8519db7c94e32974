/** Uses the page as a user does. The tests share one browser, and run in order. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { palette } from "../src/palette";
import { Driver, FOLDER, fixture, shareOf } from "./driver";

/** Slots and step numbers of sample.c. */
const PLAYER = "#1";
const ROCK = "#40";
const FIRST_STEP = 85;

let user: Driver;

before(async () => {
  user = await Driver.start({ width: 1100, height: 620 });
  await user.settle();
});
afterEach(() => assert.deepEqual(user.complaints.splice(0), []));
after(() => user?.stop());

const shownStep = async () =>
  Number(await user.page.getByRole("slider", { name: "Timeline" }).getAttribute("aria-valuenow"));
const button = (name: string | RegExp) => user.page.getByRole("button", { name }).first();
const checkbox = (name: string | RegExp) => user.page.getByRole("checkbox", { name });

test("the sample, captured natively, replays with the same bits and fits the window", async () => {
  assert.match(await user.text(".file"), /78 bodies · 200 steps Replays exactly/);
  assert.match(await user.text(".readout"), /ms in the game/);
  const overflow = await user.page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return [scrollWidth - innerWidth, scrollHeight - innerHeight];
  });
  assert.deepEqual(overflow, [0, 0]);
});

test("the picture has solids and contacts, active edges on request, and no hidden layer", async () => {
  const first = await user.picture();
  assert.ok(shareOf(first, palette.background) < 0.7);
  assert.ok(shareOf(first, palette.contacts[0] ?? "") > 0);
  assert.equal(shareOf(first, palette.activeEdge), 0);
  await user.click(checkbox("Active edges"));
  assert.ok(shareOf(await user.picture(), palette.activeEdge) > 0);
  await user.click(checkbox("Active edges"));
  await user.click(checkbox(/^GROUND/));
  assert.ok(shareOf(await user.picture(), palette.background) > 0.8);
});

test("bounds and tree levels add lines to the picture", async () => {
  const empty = shareOf(await user.picture(), palette.background);
  for (const name of ["Bounds", "Tree levels"]) {
    await user.click(checkbox(name));
    assert.ok(shareOf(await user.picture(), palette.background) < empty - 0.001, name);
    await user.click(checkbox(name));
  }
});

// Among many bodies, so that the ray goes through the trees.
test("a found body is framed, so a click in the middle chooses it again", async () => {
  await user.find(PLAYER);
  await user.press("Escape");
  assert.match(await user.text(".content"), /Why did they not collide/);
  await user.page.mouse.click(...(await user.middle()));
  await user.page.locator(".content .heading").waitFor();
  assert.match(await user.text(".content"), /#1 PLAYER.*Capsule · radius 0.38.*Kinematic/);
});

test("bodies are coloured by layer, motion or cost", async () => {
  await user.press("Escape");
  const strongest = (colour: number[]) => colour.indexOf(Math.max(...colour));
  assert.equal(strongest(await user.colourInTheMiddle()), 1, "the player's layer is green");
  await user.press("c");
  const byMotion = await user.colourInTheMiddle();
  assert.equal(strongest(byMotion), 2, "kinematic is blue");
  await user.press("c");
  assert.notDeepEqual(await user.colourInTheMiddle(), byMotion);
  await user.press("c");
});

test("two bodies show the stage that stops them, with the library's sentence", async () => {
  await user.click(button(/trigger never fire/));
  assert.match(await user.text(".funnel .stopped"), /^Layer.*PLAYER.*TRIGGER.*ignore/);
  assert.equal(await user.page.locator(".funnel .passed").count(), 2);
  await user.press("Escape");
});

test("the sample's shot is explained", async () => {
  await user.click(button(/through the barrel/));
  assert.match(await user.text(".content"), /Ray, tag 1.*Only layers GROUND, RUINS, ROCKS, CRATES/);
  assert.match(await user.text(".funnel .stopped"), /^Layer.*BARRELS/);
  await user.press("Escape", "1");
});

test("a step is the same whether it is reached forwards, backwards or by scrubbing", async () => {
  await user.find(ROCK);
  await user.goTo(FIRST_STEP + 150);
  const forwards = await user.text(".content");
  await user.press("End");
  assert.notEqual(await user.text(".content"), forwards);
  await user.press("Home", "Shift+ArrowRight");
  assert.equal(await shownStep(), FIRST_STEP + 10);
  await user.goTo(FIRST_STEP + 151);
  await user.press("ArrowLeft");
  assert.equal(await user.text(".content"), forwards);

  const lanes = (await user.page.locator(".lanes").boundingBox()) ?? assert.fail("no timeline");
  const moveTo = (step: number) =>
    user.page.mouse.move(lanes.x + (lanes.width * (step + 0.5)) / 200, lanes.y + 9);
  await moveTo(180);
  await user.page.mouse.down();
  await moveTo(150);
  await user.page.mouse.up();
  await user.settle();
  assert.equal(await user.text(".content"), forwards);
});

test("playing stops at the last step", async () => {
  await user.goTo(FIRST_STEP + 195);
  await user.page.keyboard.press("Space");
  await user.page.locator(`[aria-valuenow="${FIRST_STEP + 199}"]`).waitFor();
  await button("Play").waitFor();
  await user.press("5");
  assert.match(await user.text(".content"), /The same as the game's/);
});

test("the check lists the trigger that never fires", async () => {
  await user.press("Escape", "4");
  assert.match(await user.section(/^Findings/).innerText(), /TRIGGER/);
});

// The worker that answers has just run to the end of the file, where the ball is gone.
test("a body of a dropped capture is found by 64 bits of user data", async () => {
  await user.drop("story.capture");
  await user.find("0xFEDCBA9876543210");
  assert.match(await user.text(".content .heading"), /#2 <b>BALL<\/b>/);
});

test("a body shows the steps at which its contacts began and ended", async () => {
  assert.match(await user.text("[aria-label='Began and ended']"), /#1 3 6 #1 9 11 removed\s*$/);
  await user.click(button(/^3$/));
  assert.match(await user.text(".content"), /1 point · 0.25 deep/);
  await user.press("End");
  assert.match(await user.text(".content"), /not in the world at this step/);
});

test("the camera frames, pans, zooms and orbits", async () => {
  await user.press("Home");
  await user.find("#1", "Shift+Enter");
  const gap = async () => (await user.label("A"))[0] - (await user.label("B"))[0];
  const [framed] = await user.label("A");
  await user.drag("right", 60);
  assert.ok((await user.label("A"))[0] > framed + 40, "it follows the pointer");
  await user.press("f");
  assert.ok(Math.abs((await user.label("A"))[0] - framed) < 1, "it is framed again");
  const near = await gap();
  await user.press("-");
  assert.ok((await gap()) < 0.9 * near, "they shrink");
  const height = (await user.page.locator("canvas").boundingBox())?.height ?? 0;
  await user.drag("left", height / 2);
  assert.ok((await gap()) < 0, "half a turn swaps them");
});

test("a cast tells what it hits, why it misses, and what is wrong with it", async () => {
  await user.find("#1");
  await user.press("2");
  await user.fill({ "From x": 0, "From y": 5, "From z": 0, Length: 9 });
  await user.click(button("Aim at A"));
  assert.match(await user.section("Hits").innerText(), /#1.*blocks after 3\s/s);
  await user.page.getByLabel("What to cast").selectOption("Sphere");
  await user.fill({ Size: 0.25 });
  assert.match(await user.section("Hits").innerText(), /blocks after 2\.7(5|49)/);
  await user.fill({ Length: 1 });
  assert.equal(await user.section("Why it misses A").count(), 1);
  assert.match(await user.text(".funnel .stopped"), /its length is 1, and the body is at 2\.7/);
  await user.fill({ Length: -1 });
  assert.match(await user.text(".content .warning"), /`length`/);
});

test("the game's own ray is found by its tag, and its miss explained", async () => {
  await user.press("Escape", "Escape", "3");
  await user.fill({ Tag: 7 });
  await user.click(checkbox("Only misses"));
  await user.click(button(/Later step/));
  assert.equal(await shownStep(), 8);
  await user.click(button(/Ray, tag 7.*missed/));
  await user.click(user.section("In its way, and not hit").getByRole("button"));
  assert.match(await user.text(".funnel .stopped"), /^Layer.*<b>BALL<\/b>/);
});

test("names stay text, and what a capture lacks is told", async () => {
  assert.match(await user.text(".sidebar"), /<img src=x onerror=alert\(1\)> 1 <b>BALL<\/b> 1/);
  await user.click(button("2 caveats"));
  const report = await user.text(".content");
  assert.match(report, /pair hook.*no room for 3 queries/);
  assert.match(report, /<\/script><i>.*&amp;/);
  assert.equal(await user.page.locator("img, i").count(), 0);
});

test("a file that cannot be shown gets its reason, and the last one stays", async () => {
  const story = fixture("story.capture");
  const changed = (at: number) => Buffer.from(story).fill(99, at, at + 1);
  const refusals: [Buffer, RegExp][] = [
    [Buffer.from("solid teapot"), /neither a capture nor a cooked shape/],
    [Buffer.alloc(0), /is empty/],
    [Buffer.from("\x89SWORLD\n", "latin1"), /a world from slc_world_write/],
    [changed(8), /newer release/],
    [changed(40), /checksum is wrong/],
    [story.subarray(0, 60), /cut short before the end of its first step/],
    [fixture("roof.shape").subarray(0, -9), /: it is cut short/],
    [fixture("roof.shape").fill(99, 8, 9), /newer release/],
    [fixture("roof.shape").fill(99, 100, 104), /checksum/],
  ];
  for (const [bytes, reason] of refusals) {
    await user.open("<b>bad</b>", bytes);
    assert.match(await user.text("[role=alert]"), reason);
    assert.match(await user.text("[role=alert]"), /^<b>bad<\/b> cannot be opened/);
    assert.match(await user.text(".file"), /^story.capture/);
  }
  await user.press("Home");
  assert.equal(await shownStep(), 0);

  await user.open("cut", story.subarray(0, -60));
  assert.match(await user.text("[role=alert]"), /cut short after step 12/);
  await user.open("damaged", changed(story.length - 50));
  assert.match(await user.text("[role=alert]"), /beyond step 12.*checksum is wrong/);
  await user.press("End", "ArrowLeft");
  assert.equal(await shownStep(), 11);
});

test("a cooked shape opens, with its active edges", async () => {
  await user.open("roof.shape");
  await user.page.locator(".content .heading").waitFor();
  assert.match(await user.text(".content"), /Mesh · 4 triangles.*Bounds min -2.*Bounds max 2/);
  assert.ok(shareOf(await user.picture(), palette.activeEdge) > 0);
});

// The 2,401 steps also make the bookmarks thin out.
test("a long history lists the contacts around the step", async () => {
  await user.open("bounces.capture");
  await user.find("#2");
  assert.match(await user.text(".content"), /#1 1 2 #1 3 4 .*Of 1,200/);
  await user.goTo(2001);
  assert.match(await user.text(".content"), /0.1 deep/);
  await user.page.locator("tr.current", { hasText: "2002" }).waitFor();
});

test("a capture of the first release opens", async () => {
  await user.open("old", fixture("../../tests/data/version-1.capture"));
  assert.equal(await user.page.getByRole("alert").count(), 0);
  assert.match(await user.text(".file"), /^old \d+ bodies · \d+ steps/);
  await user.press("5");
  assert.match(await user.text(".content"), /An earlier release/);
});

test("60,025 bodies load with progress, and can be stepped and asked about", async () => {
  const watch = await user.page.evaluateHandle(() => {
    const seen = { progress: false };
    new MutationObserver(() => {
      seen.progress ||= document.querySelector("progress") !== null;
    }).observe(document.body, { childList: true, subtree: true });
    return seen;
  });
  await user.page.locator("#file").setInputFiles(join(FOLDER, "crowd.capture"));
  await user.settle();
  assert.deepEqual(await watch.jsonValue(), { progress: true });
  assert.match(await user.text(".file"), /60,025 bodies · 16 steps Replays exactly/);
  await user.press("End");
  assert.equal(await shownStep(), 15);
  await user.find("#60025");
  assert.match(await user.text(".content"), /#60025.*Box · half size/);
  await user.press("4");
  assert.match(await user.section(/^Advice/).innerText(), /Move (WALLS|WAVE) from tree 0/);
});
