// Types a call by its method's name, from a table that is generated from a JSON Schema.

interface Method {
  params: unknown;
  result: unknown;
}

/** What follows the method's name. Parameters may be left out if none is needed. */
export type Arguments<M extends Method, Rest extends unknown[] = []> = null extends M["params"]
  ? [params?: M["params"], ...Rest]
  : Record<never, never> extends M["params"]
    ? [params?: M["params"], ...Rest]
    : [params: M["params"], ...Rest];
