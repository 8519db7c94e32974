/** The page's end of one worker. */
import { workerUrl } from "./embedded";
import type { Answer, Call, Operations } from "./protocol";

type Result<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>;

export class Replay {
  private readonly worker = new Worker(workerUrl);
  /** The worker answers in order. */
  private readonly waiting: ((answer: Answer) => void)[] = [];
  private isClosing = false;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.settle(data);
    this.worker.onerror = (event) => this.settle({ failure: event.message ?? "a worker failed" });
  }

  call<Name extends keyof Operations>(
    name: Name,
    ...parameters: Parameters<Operations[Name]>
  ): Promise<Result<Name>> {
    this.worker.postMessage({ name, parameters } satisfies Call);
    return new Promise((resolve, reject) => {
      this.waiting.push((answer) =>
        "failure" in answer
          ? reject(new Error(answer.failure))
          : resolve(answer.value as Result<Name>),
      );
    });
  }

  /** The calls that have been made are still answered. */
  close(): void {
    this.isClosing = true;
    this.stopIfDone();
  }

  private settle(answer: Answer): void {
    this.waiting.shift()?.(answer);
    this.stopIfDone();
  }

  private stopIfDone(): void {
    if (this.isClosing && this.waiting.length === 0) {
      this.worker.terminate();
    }
  }
}
