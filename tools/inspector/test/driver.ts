/** Drives the built page in Chromium, from disk and offline, as a user would. */
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { PNG } from "pngjs";

/** `./dev inspector test` puts the page and the fixtures here. */
export const FOLDER = resolve("../../build/inspector");

/** Only a page that hangs should meet it, however loaded the machine. */
const PATIENCE_MS = 1000 * Number(process.env.SLUICE_BROWSER_SECONDS ?? 180);

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = folders.map((folder) => join(folder, "chromium")).find(existsSync);
  return process.env.CHROMIUM ?? found ?? assert.fail("put chromium on the path, or set CHROMIUM");
}

export function fixture(name: string): Buffer {
  return readFileSync(join(FOLDER, name));
}

export class Driver {
  /** Errors, alerts and attempts to use the network. */
  readonly complaints: string[] = [];

  private constructor(
    private readonly browser: Browser,
    readonly page: Page,
  ) {
    page.on("pageerror", (error) => this.complaints.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" || /GL_INVALID/.test(message.text())) {
        this.complaints.push(message.text());
      }
    });
    page.on("dialog", (dialog) => this.complaints.push(`a dialog: ${dialog.message()}`));
    page.on("request", (request) => {
      if (!/^(file|blob|data):/.test(request.url())) {
        this.complaints.push(`a request: ${request.url()}`);
      }
    });
  }

  static async start(viewport: { width: number; height: number }): Promise<Driver> {
    const browser = await chromium.launch({
      executablePath: findChromium(),
      timeout: PATIENCE_MS,
      args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
    });
    const driver = new Driver(browser, await browser.newPage({ viewport, offline: true }));
    driver.page.setDefaultTimeout(PATIENCE_MS);
    await driver.page.goto(pathToFileURL(join(FOLDER, "index.html")).href);
    return driver;
  }

  stop(): Promise<void> {
    return this.browser.close();
  }

  /** Waits until the file has been read, and the page shows all that has been asked for. */
  async settle(): Promise<void> {
    await this.page.waitForFunction(
      () => document.querySelector(".page[aria-busy=false]") && !document.querySelector("progress"),
      null,
      { polling: 100 },
    );
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** Without Playwright's wait for two still frames, which a software renderer makes slow. */
  async click(target: Locator): Promise<void> {
    await target.dispatchEvent("click");
    await this.settle();
  }

  async find(text: string, enter = "Enter"): Promise<void> {
    await this.page.keyboard.press("/");
    await this.page.keyboard.type(text);
    await this.page.keyboard.press(enter);
    await this.page.locator("canvas:focus, .found").waitFor();
    await this.settle();
  }

  async goTo(step: number): Promise<void> {
    await this.page.getByLabel("Step number").fill(String(step));
    await this.press("Enter", "Escape");
  }

  async open(name: string, buffer = fixture(name)): Promise<void> {
    await this.page.locator("#file").setInputFiles({ name, mimeType: "", buffer });
    await this.settle();
  }

  async drop(name: string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ([fileName, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], fileName));
        return transfer;
      },
      [name, [...fixture(name)]] as const,
    );
    await this.page.dispatchEvent("canvas", "drop", { dataTransfer });
    await this.settle();
  }

  async drag(button: "left" | "right", right: number): Promise<void> {
    await this.page.mouse.move(...(await this.middle()));
    await this.page.mouse.down({ button });
    const [x, y] = await this.middle();
    await this.page.mouse.move(x + right, y);
    await this.page.mouse.up({ button });
  }

  async middle(selector = "canvas"): Promise<[number, number]> {
    const box = (await this.page.locator(selector).boundingBox()) ?? assert.fail(selector);
    return [box.x + box.width / 2, box.y + box.height / 2];
  }

  /** Where the label of body A or B stands, once the picture has been drawn. */
  async label(name: "A" | "B"): Promise<[number, number]> {
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    return this.middle(`.floating.${name}`);
  }

  async fill(fields: Record<string, number>): Promise<void> {
    for (const [name, value] of Object.entries(fields)) {
      await this.page.getByLabel(name, { exact: true }).fill(String(value));
    }
    await this.settle();
  }

  async text(selector: string): Promise<string> {
    return (await this.page.locator(selector).first().innerText()).replace(/\s+/g, " ");
  }

  section(name: string | RegExp): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** Red, green and blue. */
  async colourInTheMiddle(): Promise<number[]> {
    const [x, y] = await this.middle();
    const shot = await this.page.screenshot({ clip: { x, y, width: 1, height: 1 } });
    return [...PNG.sync.read(shot).data.subarray(0, 3)];
  }

  /** The picture's pixels, as red, green, blue and alpha. */
  async picture(): Promise<Buffer> {
    const clip = (await this.page.locator("canvas").boundingBox()) ?? undefined;
    return PNG.sync.read(await this.page.screenshot({ clip })).data;
  }
}

/** The share of the pixels that are near a colour such as "#ff5fd2". */
export function shareOf(picture: Buffer, colour: string): number {
  const wanted = Buffer.from(colour.slice(1), "hex");
  let near = 0;
  for (let at = 0; at < picture.length; at += 4) {
    near += Number(wanted.every((value, i) => Math.abs(picture.readUint8(at + i) - value) < 16));
  }
  return (4 * near) / picture.length;
}
