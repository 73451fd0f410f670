/// <reference lib="esnext.disposable" preserve="true" />

/** Something that holds secrets. `using` disposes of it at the end of its block. */
export abstract class SecretHolder {
  declare [Symbol.dispose]: () => void;

  static {
    // If the engine lacks `Symbol.dispose`, compiled `using` statements look for the second symbol.
    const symbol = (Symbol as Partial<SymbolConstructor>).dispose ?? Symbol.for("Symbol.dispose");
    Object.defineProperty(this.prototype, symbol, {
      value(this: SecretHolder): void {
        this.dispose();
      },
    });
  }

  /** Wipes the secrets. Any later use of the object is an error, except another `dispose`. */
  abstract dispose(): void;
}
