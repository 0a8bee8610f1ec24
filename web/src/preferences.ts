/** Choices that a device remembers. Every screen that uses one follows a change at once. */

import { useEffect, useState } from "preact/hooks";

const changes = new EventTarget();

export class Preference<T> {
  private readonly key: string;
  private current?: T;

  constructor(
    name: string,
    private readonly usual: T,
  ) {
    this.key = `eightcount.${name}`;
  }

  get value(): T {
    this.current ??= this.stored() ?? this.usual;
    return this.current;
  }

  set value(value: T) {
    this.current = value;
    changes.dispatchEvent(new Event(this.key));
    try {
      localStorage.setItem(this.key, JSON.stringify(value));
    } catch {
      // A browser may bar storage, and the choice then lasts as long as the page.
    }
  }

  subscribe(listener: () => void): () => void {
    changes.addEventListener(this.key, listener);
    return () => changes.removeEventListener(this.key, listener);
  }

  private stored(): T | null {
    try {
      return JSON.parse(localStorage.getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }
}

export function usePreference<T>(preference: Preference<T>): [T, (value: T) => void] {
  const [value, setValue] = useState(preference.value);
  useEffect(() => preference.subscribe(() => setValue(preference.value)), [preference]);
  return [
    value,
    (chosen) => {
      preference.value = chosen;
    },
  ];
}

/** Off, scores are told in words and colours. */
export const showsNumbers = new Preference("numbers", true);
