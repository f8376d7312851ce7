// Runs the compiler off the page's thread, so that typing never waits for it.

import { expose } from "comlink";
import { Compiler, TurnwrightError, type Files } from "turnwright/compiler";

let started = Compiler.start();

async function using<T>(files: Files, job: (compiler: Compiler) => T): Promise<T> {
  const compiler = await started;
  try {
    compiler.update(files);
    return job(compiler);
  } catch (thrown) {
    if (thrown instanceof TurnwrightError && thrown.kind === "crashed") started = Compiler.start();
    throw thrown;
  }
}

const service = {
  build: (files: Files) => using(files, (compiler) => compiler.build()),
  call: (files: Files, method: string, params: unknown): Promise<unknown> =>
    using(files, (compiler) => compiler.call(method as never, params as never)),
};

export type Service = typeof service;
expose(service);
