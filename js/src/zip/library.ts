// The build replaces this file's output with the library's code.
export { makeZip } from "client-zip";
