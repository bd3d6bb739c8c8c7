// JSON-RPC 2.0 in both directions over a pair of streams, one message a line.

const FAILED = -32000;
const DEEPEST_CAUSE = 8;

export class Peer {
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  #unread = "";
  #output;
  #methods;
  #onNoise;

  /**
   * @param {import("node:stream").Readable} input
   * @param {import("node:stream").Writable} output
   * @param {Record<string, (params: any) => Promise<unknown>>} methods What the other side may call.
   * @param {(line: string) => void} onNoise Gets each line that is no message.
   */
  constructor(input, output, methods, onNoise) {
    this.#output = output;
    this.#methods = methods;
    this.#onNoise = onNoise;
    // Not readline, which also ends a line at U+2028. JSON leaves that character unescaped.
    input.setEncoding("utf8").on("data", (chunk) => {
      const lines = (this.#unread + chunk).split("\n");
      this.#unread = lines.pop() ?? "";
      for (const line of lines) this.#receive(line);
    });
  }

  /** @param {string} method @param {object} params */
  notify(method, params) {
    this.#send({ method, params });
  }

  /**
   * @param {string} method @param {object} params @param {number} timeoutMs
   * @param {Promise<void>} [ready] The request is sent after this, unless its time is up by then.
   * @returns {Promise<any>}
   */
  async request(method, params, timeoutMs, ready) {
    const id = ++this.#lastId;
    let timer;
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        // This timer also keeps a one-shot process alive until the answer is there.
        timer = setTimeout(reject, timeoutMs, new Error(`Python gave no answer in ${timeoutMs / 1000} s`));
        const send = () => this.#waiting.has(id) && this.#send({ id, method, params });
        if (ready) ready.then(send, reject);
        else send();
      });
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(id);
    }
  }

  /** Fails every request that still waits. @param {Error} error */
  abandon(error) {
    for (const { reject } of this.#waiting.values()) reject(error);
  }

  /** @param {string} line */
  #receive(line) {
    const message = parse(line);
    if (message?.jsonrpc !== "2.0") this.#onNoise(line);
    else if (message.method) void this.#answer(message);
    else if (message.error) this.#waiting.get(message.id)?.reject(new Error(message.error.message));
    else this.#waiting.get(message.id)?.resolve(message.result);
  }

  /** @param {{id: number, method: string, params: unknown}} request */
  async #answer({ id, method, params }) {
    try {
      this.#send({ id, result: (await this.#methods[method](params)) ?? null });
    } catch (error) {
      const data = { code: error?.code, cause: causeOf(error) };
      this.#send({ id, error: { code: FAILED, message: messageOf(error), data } });
    }
  }

  /** @param {object} message */
  #send(message) {
    if (this.#output.writable) this.#output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}

/** @param {any} error @returns {string} */
export function messageOf(error) {
  return String(error?.message ?? error);
}

/** The host wraps a provider's error in several of its own. @param {any} error */
function causeOf(error) {
  let cause = error?.cause;
  for (let depth = 0; depth < DEEPEST_CAUSE && cause?.cause && !cause.status; depth++) cause = cause.cause;
  return cause && { message: cause.message, status: cause.status, code: cause.code, retryAfterMs: cause.retryAfterMs };
}

/** @param {string} line */
function parse(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
