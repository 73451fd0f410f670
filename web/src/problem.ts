/** A failure with a code. That is its name, as only the name and the message cross between threads. */
export function problem(code: string, message = ""): Error {
  return Object.assign(new Error(message), { name: code });
}

export function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return "";
  return error.name === "BynameError" && "code" in error ? String(error.code) : error.name;
}

/** For `catch`: gives errors of these codes another. */
export function rename(codes: Record<string, string | undefined>): (error: unknown) => never {
  return (error) => {
    const code = codes[codeOf(error)];
    throw code ? problem(code) : error;
  };
}
