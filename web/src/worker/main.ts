// The worker does all the cryptography, and holds the keys.

import { BynameError } from "byname";
import { expose, transferHandlers } from "comlink";

import { problem } from "../problem.js";
import { unpack } from "./archive.js";
import * as files from "./files.js";
import * as keys from "./keys.js";
import * as logins from "./logins.js";
import * as recipients from "./recipients.js";
import * as signatures from "./signatures.js";
import { signAs, signers } from "./signers.js";
import * as site from "./site.js";
import { cancel } from "./watch.js";

const thrown = transferHandlers.get("throw");
if (thrown) {
  const serialize = thrown.serialize.bind(thrown);
  thrown.serialize = ({ value }: { value: unknown }) =>
    serialize({ value: value instanceof BynameError ? problem(value.code, value.message) : value });
}

const engine = {
  ...logins,
  cancel,
  describeSite: site.describe,
  fetchStatuses: site.fetchStatuses,
  readRecipients: recipients.read,
  checkRecipients: recipients.check,
  readHeader: files.readHeader,
  collect: files.collect,
  armored: files.armored,
  open: files.open,
  pour: files.pour,
  unpack,
  addKeyFile: keys.addFile,
  keyOwners: keys.owners,
  lastingKeys: keys.lastingKeys,
  invitedKeys: keys.invitedKeys,
  canOpen: keys.canOpen,
  onceOf: keys.onceOf,
  fetchToOpen: keys.fetchToOpen,
  fetchToSign: keys.fetchToSign,
  finishFile: keys.finishFile,
  finishInvited: keys.finishInvited,
  keepEnrolment: keys.keepEnrolment,
  forgetKeys: keys.forget,
  signers,
  sign: signAs,
  verify: signatures.check,
};

export type Engine = typeof engine;

expose(engine);
