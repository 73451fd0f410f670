// A second implementation, written from docs/formats.md alone, which shows that the page is enough.
// Change it from that page, never from Byname's source. It is no product: it does not guard secrets.

export { decrypt } from "./files.js";
export { readKeyFile } from "./keys.js";
export { readAuthority } from "./params.js";
export { decryptSigned } from "./signed-files.js";
export { checkCounts, readStatus, standingOf } from "./status.js";
export { recover, recoverCompact, verifyCompact, verifyDetached } from "./signatures.js";
