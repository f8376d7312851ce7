// The one line in which the page says what it did, or why it would not.

import { signal } from "@preact/signals";

export const notice = signal<{ text: string; isError: boolean }>();

export function tell(text: string): void {
  notice.value = { text, isError: false };
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function complain(thrown: unknown): void {
  notice.value = { text: messageOf(thrown), isError: true };
}
