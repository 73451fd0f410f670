// A module of its own, so that the bundle gets only this function, and only when it is needed.

export { unzipSync } from "fflate";
