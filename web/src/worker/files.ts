// Encrypting and decrypting, into memory or into a download.

import {
  BynameError,
  decrypt,
  encrypt,
  type EncryptOptions,
  type Identity,
  inspect,
  type RecipientInfo,
} from "byname";
import { expose, transfer } from "comlink";

import type { Tap } from "../handover.js";
import { problem } from "../problem.js";
import { held } from "./keys.js";
import { inReusedMemory } from "./reading.js";
import { issuerOf, type Proof, proofOf } from "./signatures.js";
import { site, withStatus } from "./site.js";
import { type OnProgress, watch } from "./watch.js";

export type Job =
  { work: "encrypt"; data: Blob; to: Identity[]; options: EncryptOptions } | Decrypting;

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
  /** Why a signed file has no proof. */
  doubt?: { code: string; message: string };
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
  throw problem("wrong-object", `its type is ${found.type}`);
}

function startDecrypting({ data, unverified }: Decrypting, report: OnProgress) {
  const trust = unverified ? { unverified } : { authorities: issuerOf };
  return decrypt(held, inReusedMemory(data), { ...trust, ...watch(report, data), details: true });
}

async function start(job: Job, report: OnProgress): Promise<Pieces> {
  if (job.work === "decrypt") return (await startDecrypting(job, report)).data;
  const [watching, data] = [watch(report, job.data), inReusedMemory(job.data)];
  const params = await withStatus((await site()).current);
  return encrypt(params, job.to, data, { ...job.options, ...watching });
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

/**
 * An armored file with the same contents and recipients as `encrypted`. The identities come from its
 * header, so that a one-time key or a period's key opens both files.
 */
export async function armoredCopy(data: Blob, encrypted: Blob): Promise<string> {
  const to = (await readHeader(encrypted)).flatMap(({ identity }) => identity ?? []);
  return new Response(await encrypt((await site()).current, to, data, { armor: true })).text();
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
    const { name, message } = error as Error;
    const [code, found] = [error instanceof BynameError ? error.code : name, await inspect(file)];
    if (NOT_ABOUT_THE_SENDER.includes(code) || !("signed" in found && found.signed)) throw error;
    return { ...(await attempt(true)), doubt: { code, message } };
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
