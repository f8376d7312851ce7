// Names and values as a reader would like them.

export function spaced(name: string): string {
  return name.replaceAll(/[_.]/g, " ");
}

export function shown(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "string" ? spaced(value) : JSON.stringify(value);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A change of height, or nothing if there is none. */
export function rise(height: number): string {
  return height === 0 ? "" : `${height > 0 ? "↑" : "↓"}${Math.abs(height)}`;
}

export function initials(name: string): string {
  return [...name].slice(0, 2).join("");
}
