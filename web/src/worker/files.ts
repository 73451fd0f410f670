// Encrypting and decrypting, into memory or into a download.

import {
  decrypt,
  encrypt,
  type EncryptOptions,
  fetchStampedFile,
  type IdentityInput,
  inspect,
  type RecipientInfo,
} from "byname";
import { expose, transfer } from "comlink";

import type { Tap } from "../handover.js";
import { codeOf, problem } from "../problem.js";
import { type Entry, pack } from "./archive.js";
import { held } from "./keys.js";
import { inReusedMemory } from "./reading.js";
import { issuerOf, type Proof, proofOf } from "./signatures.js";
import { keyOf, type Signer } from "./signers.js";
import { site, withStatus } from "./site.js";
import { type OnProgress, watch } from "./watch.js";

export type Job = Encrypting | Decrypting;

interface Encrypting {
  work: "encrypt";
  /** One file, or those of a zip. */
  data: Blob | Entry[];
  size: number;
  to: IdentityInput[];
  options: EncryptOptions;
  signer: Signer | undefined;
}

interface Decrypting {
  work: "decrypt";
  data: Blob;
  unverified: boolean;
}

export interface Opened {
  /** Gives the content again. */
  job: Job;
  length: number;
  plain: Blob | undefined;
  proof: Proof | undefined;
  /** The code of the error for which a signed file has no proof. */
  doubt?: string;
}

type Pieces = ReadableStream<Uint8Array<ArrayBuffer>>;

const NOT_ABOUT_THE_SENDER = [
  "AbortError",
  "no-matching-key",
  "wrong-key-use",
  "decryption-failed",
];

/** Pieces cross to the service worker in groups of about this many bytes. */
const GROUP_LENGTH = 4 * 2 ** 20;

export async function readHeader(file: Blob): Promise<RecipientInfo[]> {
  const found = await inspect(file);
  if (found.type === "encrypted-file") return found.recipients;
  throw problem("wrong-object");
}

function startDecrypting({ data, unverified }: Decrypting, report: OnProgress) {
  const trust = unverified ? { unverified } : { authorities: issuerOf };
  return decrypt(held, inReusedMemory(data), { ...trust, ...watch(report, data), details: true });
}

async function start(job: Job, report: OnProgress): Promise<Pieces> {
  if (job.work === "decrypt") return (await startDecrypting(job, report)).data;
  const options = { ...job.options, ...watch(report, job) };
  const params = await withStatus((await site()).current);
  const [sign, server] = [job.signer && (await keyOf(job.signer)), job.signer?.server];
  const data = job.data instanceof Blob ? inReusedMemory(job.data) : await pack(job.data);
  return sign && server
    ? fetchStampedFile(params, job.to, data, { ...options, sign, server })
    : encrypt(params, job.to, data, { ...options, sign });
}

async function drain(pieces: Pieces, take: (piece: Uint8Array<ArrayBuffer>) => unknown) {
  const reader = pieces.getReader();
  for (let piece; (piece = (await reader.read()).value);) take(piece);
}

/** The whole result, or none of it. */
export async function collect(job: Job, report: OnProgress): Promise<Blob> {
  const pieces: BlobPart[] = [];
  await drain(await start(job, report), (piece) => pieces.push(piece));
  return new Blob(pieces);
}

/** The same encrypted file as text, so that one key, and one time stamp, serve for both. */
export async function armored(file: Blob): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const lines = btoa(Array.from(bytes, (it) => String.fromCharCode(it)).join("")).replace(
    /.{1,64}/g,
    "$&\n",
  );
  return `-----BEGIN AGE ENCRYPTED FILE-----\n${lines}-----END AGE ENCRYPTED FILE-----\n`;
}

/** Decrypts all of a file. If its sender cannot be proved, the file is decrypted again with no proof. */
export async function open(file: Blob, keeps: boolean, report: OnProgress): Promise<Opened> {
  async function attempt(unverified: boolean): Promise<Opened> {
    const job: Decrypting = { work: "decrypt", data: file, unverified };
    const [{ data, sender }, pieces] = [await startDecrypting(job, report), [] as BlobPart[]];
    let length = 0;
    await drain(data, (piece) => {
      length += piece.length;
      if (keeps) pieces.push(piece);
    });
    const proved = await sender;
    return {
      job,
      length,
      plain: keeps ? new Blob(pieces) : undefined,
      proof: proved && (await proofOf(proved)),
    };
  }
  try {
    return await attempt(false);
  } catch (error) {
    const [code, found] = [codeOf(error), await inspect(file)];
    if (NOT_ABOUT_THE_SENDER.includes(code) || !("signed" in found && found.signed)) throw error;
    return { ...(await attempt(true)), doubt: code };
  }
}

/** Lets the other end of `port` draw the result. It settles when that has ended, however. */
export async function pour(
  job: Job,
  port: MessagePort,
  report: OnProgress,
  onReady: () => unknown,
): Promise<void> {
  const reader = (await start(job, report)).getReader();
  return new Promise((resolve, reject) => {
    reader.closed.catch(reject);
    const tap: Tap = {
      async read() {
        const pieces: Uint8Array[] = [];
        for (let length = 0, piece; length < GROUP_LENGTH; length += piece.length) {
          if (!(piece = (await reader.read()).value)) break;
          pieces.push(piece);
        }
        if (pieces.length === 0) resolve();
        const buffers = pieces.map(({ buffer }) => buffer);
        return transfer(pieces, buffers);
      },
      cancel() {
        reject(problem("download-stopped"));
        void reader.cancel();
      },
    };
    expose(tap, port);
    onReady();
  });
}
