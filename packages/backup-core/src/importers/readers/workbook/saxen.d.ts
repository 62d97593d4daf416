// This library ships no types.

declare module 'saxen' {
  export class Parser {
    on(event: 'openTag', handler: (name: string, attributes: () => Partial<Record<string, string>>) => void): this;
    on(event: 'closeTag' | 'text' | 'cdata', handler: (nameOrText: string) => void): this;
    /** Throws at XML that is not well formed. Entities are left as they are. */
    write(xml: string): this;
    end(): void;
  }
}
