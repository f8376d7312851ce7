// Shows the packs' tests in the Testing view, a file at a time, and runs them in the server.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient, type Location, type Range } from "vscode-languageclient/node";

interface Test {
  uri: string;
  label: string;
  range: Range;
}

interface Outcome extends Test {
  failure: { message: string; location: Location | null } | null;
  log: string[];
}

const TYPING_PAUSE_MS = 300;

export class Tests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("turnwright", "Turnwright");
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly client: () => LanguageClient | undefined) {
    this.controller.refreshHandler = () => this.refresh();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, this.run.bind(this), true);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.controller.dispose();
  }

  /** Marks the results as out of date, too. */
  rulesChanged(): void {
    this.controller.invalidateTestResults();
    this.refreshSoon();
  }

  refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.refresh().catch((error) => this.client()?.error("The tests cannot be listed.", error, false));
    }, TYPING_PAUSE_MS);
  }

  private async refresh(): Promise<void> {
    const client = this.client();
    if (!client) return this.controller.items.replace([]);
    const files = new Map<string, vscode.TestItem>();
    for (const test of await execute<Test>(client, "turnwright.listTests")) {
      const uri = client.protocol2CodeConverter.asUri(test.uri);
      const path = vscode.workspace.asRelativePath(uri);
      const file = files.get(test.uri) ?? this.controller.createTestItem(test.uri, path, uri);
      files.set(test.uri, file);
      const item = this.controller.createTestItem(idOf(test), test.label, uri);
      item.range = client.protocol2CodeConverter.asRange(test.range);
      file.children.add(item);
    }
    this.controller.items.replace([...files.values()]);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const wanted = (item: vscode.TestItem) => !request.exclude?.includes(item);
    const chosen = (request.include ?? itemsOf(this.controller.items)).filter(wanted);
    // Each request links the pack again, so a whole file goes in one.
    const batches = chosen.flatMap((item) => {
      const tests = testsOf(item);
      return tests.every(wanted) ? [item] : tests.filter(wanted);
    });
    batches.flatMap(testsOf).forEach((test) => run.enqueued(test));
    for (const batch of batches) {
      if (token.isCancellationRequested) break;
      const tests = testsOf(batch);
      tests.forEach((test) => run.started(test));
      await this.runBatch(run, batch).catch((error: Error) => {
        tests.forEach((test) => run.errored(test, new vscode.TestMessage(error.message)));
      });
    }
    run.end();
  }

  private async runBatch(run: vscode.TestRun, batch: vscode.TestItem): Promise<void> {
    const client = this.client();
    if (!client) throw new Error("The language server is not running.");
    const which = batch.parent ? { uri: batch.parent.id, label: batch.label } : { uri: batch.id };
    const outcomes = await execute<Outcome>(client, "turnwright.runTests", which);
    for (const test of testsOf(batch)) {
      const own = outcomes.filter((outcome) => idOf(outcome) === test.id);
      report(client, run, test, own);
    }
  }
}

/** Tests that share a label share an item. */
function report(client: LanguageClient, run: vscode.TestRun, test: vscode.TestItem, outcomes: Outcome[]): void {
  if (outcomes.length === 0) return run.skipped(test);
  for (const line of outcomes.flatMap(({ log }) => log)) {
    run.appendOutput(`${line}\n`.replaceAll("\n", "\r\n"), undefined, test);
  }
  const messages = outcomes.flatMap(({ failure }) => {
    if (!failure) return [];
    const message = new vscode.TestMessage(failure.message);
    if (failure.location) message.location = client.protocol2CodeConverter.asLocation(failure.location);
    return [message];
  });
  if (messages.length === 0) run.passed(test);
  else run.failed(test, messages);
}

/** An id may not be empty or hold a NUL, and a label may. */
const idOf = (test: Test) => JSON.stringify(test.label);

const itemsOf = (items: vscode.TestItemCollection) => [...items].map(([, item]) => item);

const testsOf = (item: vscode.TestItem) => (item.parent ? [item] : itemsOf(item.children));

const execute = <T>(client: LanguageClient, command: string, ...args: unknown[]) =>
  client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }) as Promise<T[]>;
