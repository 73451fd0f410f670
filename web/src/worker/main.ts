// The worker does all the cryptography, and holds the keys.

import { BynameError } from "byname";
import { expose, transferHandlers } from "comlink";

import { problem } from "../problem.js";
import * as files from "./files.js";
import * as keys from "./keys.js";
import * as logins from "./logins.js";
import * as recipients from "./recipients.js";
import * as signatures from "./signatures.js";
import * as site from "./site.js";
import { cancel } from "./watch.js";

const thrown = transferHandlers.get("throw");
if (thrown) {
  const serialize = thrown.serialize.bind(thrown);
  thrown.serialize = ({ value }: { value: unknown }) =>
    serialize({ value: value instanceof BynameError ? problem(value.code, value.message) : value });
}

const engine = {
  cancel,
  describeSite: site.describe,
  readRecipients: recipients.read,
  readHeader: files.readHeader,
  collect: files.collect,
  armoredCopy: files.armoredCopy,
  open: files.open,
  pour: files.pour,
  ...logins,
  addKeyFile: keys.addFile,
  fetchToOpen: keys.fetchToOpen,
  fetchToSign: keys.fetchToSign,
  invitedKeys: keys.invitedKeys,
  isOneTime: keys.isOneTime,
  finishFile: keys.finishFile,
  finishInvited: keys.finishInvited,
  signers: keys.signers,
  sign: signatures.signAs,
  verify: signatures.check,
};

export type Engine = typeof engine;

expose(engine);
