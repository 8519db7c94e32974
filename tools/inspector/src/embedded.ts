/** What bundle.js puts into the page. */
declare const WORKER_SOURCE: string;
declare const LIBRARY_BASE64: string;
declare const SAMPLE_BASE64: string;

function decode(base64: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

export const workerUrl = URL.createObjectURL(
  new Blob([WORKER_SOURCE], { type: "text/javascript" }),
);

let library: Promise<WebAssembly.Module> | undefined;

export function compileLibrary(): Promise<WebAssembly.Module> {
  library ??= WebAssembly.compile(decode(LIBRARY_BASE64));
  return library;
}

export function sampleFile(): File {
  return new File([decode(SAMPLE_BASE64)], "Built-in sample");
}
