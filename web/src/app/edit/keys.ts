import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

/** A key presses the button, or goes to the field, whose `data-key` it is. Not while the teacher is typing. */
export function useKeys(bench: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      if (target.matches("input, select")) {
        if (event.key === "Escape") focusWave();
        return;
      }
      if (event.metaKey || event.altKey || (event.ctrlKey && event.key !== "z")) return;
      if (event.key === " " && target.matches("button, summary")) return;
      const controls = [...(bench.current?.querySelectorAll<HTMLElement>("[data-key]") ?? [])];
      const control = controls.find(({ dataset }) => dataset.key === event.key.toLowerCase());
      if (!control) return;
      event.preventDefault();
      if (control.matches("input")) control.focus();
      else if (!event.repeat) control.click();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function focusWave(): void {
  document.querySelector<HTMLElement>(".edit-wave")?.focus();
}
