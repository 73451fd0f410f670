// Base64, for public data only: engines look its characters up in tables.

export function decodeBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export function encodeBase64(bytes: Uint8Array): string {
  // Each byte is an argument, and engines limit those. Spreading them takes several times as long.
  const step = 8192;
  let binary = "";
  for (let start = 0; start < bytes.length; start += step) {
    binary += Reflect.apply(
      String.fromCharCode,
      null,
      bytes.subarray(start, start + step),
    ) as string;
  }
  return btoa(binary);
}

/** Unpadded. */
export function encodeBase64Url(bytes: Uint8Array): string {
  return encodeBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
