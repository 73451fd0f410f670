// A mail server on loopback that prints each mail, for `make serve`. It first prints its own URL.

import { SMTPServer } from "smtp-server";

const smtp = new SMTPServer({
  disabledCommands: ["AUTH", "STARTTLS"],
  disableReverseLookup: true,
  onData(mail, _, done) {
    mail.on("end", done).pipe(process.stderr, { end: false });
  },
});
// A client may hang up without a word.
smtp.on("error", () => {});
smtp.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (smtp.server.address());
  console.log(`smtp://127.0.0.1:${String(port)}`);
});
