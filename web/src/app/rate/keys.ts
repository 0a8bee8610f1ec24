import { useLayoutEffect, useRef } from "preact/hooks";
import type { Api } from "../api";

const BY_PLACE = "1234567890ABCDEFGHIJ";

/** Each option's key: its own digit, with 0 for 10, or else one by its place in the scale. */
export function scaleKeys(options: Api["ScaleOption"][]): string[] {
  const values = options.map(({ value }) => value);
  if (values.some((value) => !Number.isInteger(value) || value > 10)) return [...BY_PLACE.slice(0, values.length)];
  return values.map((value) => (value < 10 ? `${value}` : values.includes(0) ? "T" : "0"));
}

/** For the whole page, by `KeyboardEvent.key` with single letters as capitals. */
export function useKeys(actions: Partial<Record<string, () => void>>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const act = (event: KeyboardEvent) => {
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isControlsOwn(event)) return;
      // A French keyboard's digits need Shift.
      const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.replace(/^.$/, (it) => it.toUpperCase());
      const action = latest.current[key];
      if (!action) return;
      event.preventDefault();
      // A key that is held a little long would otherwise rate every criterion alike.
      if (!event.repeat) action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  }, []);
}

function isControlsOwn({ key, target }: KeyboardEvent): boolean {
  const isIn = (selector: string) => target instanceof Element && target.matches(selector);
  if (key.startsWith("Arrow")) return isIn("select, input, video");
  if (key === " ") return isIn("button, select, summary, video, input[type=file]");
  // The link that led here may still have the focus.
  return key === "Enter" && isIn("button, a:not([aria-current]), summary, input[type=file]");
}
