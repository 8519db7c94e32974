// Joins the page, its worker, the library and the sample into one file:
//     node bundle.js BRIDGE.wasm SAMPLE.capture OUTPUT.html
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const SIZE_LIMIT = 4_000_000;
const [wasm = "", sample = "", output = ""] = process.argv.slice(2);

/** @param {string} path */
const here = (path) => new URL(path, import.meta.url);

/** @param {string} entry @param {Record<string, string>} constants */
function bundle(entry, constants = {}) {
  const { outputFiles } = buildSync({
    absWorkingDir: fileURLToPath(here(".")),
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
    define: Object.fromEntries(Object.entries(constants).map(([k, v]) => [k, JSON.stringify(v)])),
  });
  return outputFiles.map((file) => file.text).join("");
}

// The licences of the packages that end up in the page ask to travel with them.
const licences = ["three", "preact", "@preact/signals"]
  .map((name) => `${name}\n\n${readFileSync(here(`node_modules/${name}/LICENSE`), "utf8")}`)
  .join("\n");

const script = bundle("src/main.tsx", {
  WORKER_SOURCE: bundle("src/worker/main.ts"),
  LIBRARY_BASE64: readFileSync(wasm, "base64"),
  SAMPLE_BASE64: readFileSync(sample, "base64"),
});

/** @type {Record<string, string>} */
const parts = {
  licences,
  script,
  scriptHash: createHash("sha256").update(script).digest("base64"),
  style: bundle("src/page.css"),
};
const page = readFileSync(here("src/page.html"), "utf8").replace(
  /\{\{(\w+)\}\}/g,
  (_, name) => parts[name] ?? "",
);

const size = Buffer.byteLength(page);
if (size >= SIZE_LIMIT) {
  throw new Error(`the page has ${size} bytes, and must stay under ${SIZE_LIMIT}`);
}
writeFileSync(output, page);
console.log(`${output}: ${(size / 1e6).toFixed(2)} MB`);
