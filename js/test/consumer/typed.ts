// What the types must accept, and what they must refuse.

import {
  Authority,
  BynameError,
  connect,
  decrypt,
  encrypt,
  type Identity,
  inspect,
  type IdentityKey,
  recover,
  type Sender,
  sign,
  verify,
} from "byname";
import CryptID, { getInstance } from "byname/cryptid";
import { cham, hmacSha256 } from "byname/primitives";
import { zip } from "byname/zip";

interface Employee {
  id: string;
  department: string;
}

export async function main(employee: Employee): Promise<void> {
  using authority = await Authority.generate({ period: "month" });
  const params = authority.publicParams;
  const key = await authority.extract(employee);
  const file: Uint8Array = await encrypt(
    params,
    ["kim", { id: "bob", floor: 3, after: new Date() }, key.identity],
    "a",
  );
  const stream: ReadableStream<Uint8Array> = await encrypt(
    params,
    "kim",
    new Blob([await decrypt(key, file)]),
  );
  await decrypt(([first]) => first?.identity && authority.extract(first.identity), stream);
  const signature: string = await sign(key, file);
  const compact: Uint8Array = await sign(key, file, { compact: true });
  const signer: Identity = await verify(params, null, compact, signature, { at: "signed" });
  const current = await params.withStatus(await authority.signStatus({ expires: "1d" }));
  const details = await verify(current, null, file, signature, { details: true });
  [details.stampedAt, details.signer.generation] satisfies [string | undefined, number];
  const packet: Uint8Array = await sign(key, "21.5", { compact: true, embed: true });
  (await recover(params, signer, packet)).message satisfies Uint8Array;
  const found = await inspect(file);
  if (found.type === "encrypted-file")
    found.recipients.map(({ identity }) => identity?.id === signer.id);
  new BynameError("expired", "").code satisfies string;

  const { peer, readable } = await connect(key, employee, new TransformStream());
  using hasher = await hmacSha256.create(await hmacSha256(peer.id, readable));

  // @ts-expect-error CHAM has three variants.
  await cham.encryptBlock("cham-256/256", hasher.digest(), file);
  // @ts-expect-error An identity has an id.
  await encrypt(params, { email: "kim@example.org" }, "a");
  // @ts-expect-error A key is not public parameters.
  await encrypt(key, "kim", "a");
  // @ts-expect-error A Blob gives a stream.
  (await decrypt(key, new Blob([]))) satisfies Uint8Array;

  const made = (await getInstance()).setup(CryptID.SecurityLevel.LOW);
  if (made.success) made.masterSecret satisfies string;
  else made.error.code satisfies string;
}

export async function senders(key: IdentityKey, files: File[]): Promise<(Sender | undefined)[]> {
  const authorities = key.publicParams;
  const bytes = await encrypt(authorities, "kim", "a", { sign: key });
  const stream = await encrypt(authorities, "kim", zip(files), { sign: key });
  const plain: Uint8Array = await decrypt(key, bytes, { unverified: true });
  const whole = await decrypt(key, plain, { authorities, from: "kim", details: true });
  const streamed = await decrypt(key, stream, { authorities: () => authorities, details: true });
  await streamed.data.pipeTo(new WritableStream());
  return [whole.sender, await streamed.sender.finally()];
}
