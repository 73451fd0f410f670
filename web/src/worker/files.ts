// Encrypting and decrypting, into memory or into a download.

import {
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
import { site, withStatus } from "./site.js";
import { type OnProgress, watch } from "./watch.js";

export type Job =
  | { work: "encrypt"; data: Blob; to: Identity[]; options: EncryptOptions }
  | { work: "decrypt"; data: Blob };

/** Pieces cross to the service worker in groups of about this many bytes. */
const GROUP_LENGTH = 4 * 2 ** 20;

export async function readHeader(file: Blob): Promise<RecipientInfo[]> {
  const found = await inspect(file);
  if (found.type === "encrypted-file") return found.recipients;
  throw problem("wrong-object", `its type is ${found.type}`);
}

async function start(job: Job, report: OnProgress): Promise<ReadableStream<Uint8Array>> {
  const [watching, data] = [watch(report, job.data), inReusedMemory(job.data)];
  if (job.work === "decrypt") return decrypt(held, data, watching);
  const params = await withStatus((await site()).current);
  return encrypt(params, job.to, data, { ...job.options, ...watching });
}

async function drain(job: Job, report: OnProgress, take: (piece: Uint8Array) => unknown) {
  const reader = (await start(job, report)).getReader();
  for (let piece; (piece = (await reader.read()).value);) take(piece);
}

/** The whole result, or none of it. */
export async function collect(job: Job, report: OnProgress): Promise<Blob> {
  const pieces: Uint8Array[] = [];
  await drain(job, report, (piece) => pieces.push(piece));
  return new Blob(pieces as BlobPart[]);
}

/**
 * An armored file with the same contents and recipients as `encrypted`. The identities come from its
 * header, so that a one-time key or a period's key opens both files.
 */
export async function armoredCopy(data: Blob, encrypted: Blob): Promise<string> {
  const to = (await readHeader(encrypted)).flatMap(({ identity }) => identity ?? []);
  return new Response(await encrypt((await site()).current, to, data, { armor: true })).text();
}

/** The result's length, if it is whole. None of it is kept. */
export async function check(job: Job, report: OnProgress): Promise<number> {
  let length = 0;
  await drain(job, report, (piece) => (length += piece.length));
  return length;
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
