/** A keyboard's shortcuts, and a TV remote's keys. */

import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { VIEWS, view } from "./choices";
import { SPEEDS } from "./player";
import type { Practice } from "./practice";

const DIRECTIONS: Partial<Record<string, [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const SAME_AS: Partial<Record<string, string>> = {
  " ": "k",
  mediaplaypause: "k",
  mediatrackprevious: "r",
  mediarewind: "j",
  mediafastforward: "l",
  mediastop: "s",
  "=": "+",
};

export function toggleFullScreen(element: HTMLElement | null): void {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) element?.requestFullscreen();
}

export function useKeys(practice: Practice, floor: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      // AltGr, which some keyboards need for brackets, arrives as Ctrl and Alt.
      if (event.defaultPrevented || event.metaKey || event.ctrlKey !== event.altKey) return;
      if (target.matches("select, canvas") && event.key.startsWith("Arrow")) return;
      if (target.matches("select") || (event.key === " " && target.matches("button, summary"))) return;
      const [direction, key] = [DIRECTIONS[event.key], event.key.toLowerCase()];
      const action = shortcuts(practice, floor.current)[SAME_AS[key] ?? key];
      if (action || (direction && moveFocus(target, direction))) event.preventDefault();
      if (!event.repeat) action?.();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [practice]);
}

function shortcuts(practice: Practice, floor: HTMLElement | null): Partial<Record<string, () => void>> {
  const { player } = practice;
  const always = {
    v: () => {
      view.value = VIEWS[(VIEWS.indexOf(view.value) + 1) % VIEWS.length] ?? "mirror";
    },
    f: () => toggleFullScreen(floor),
    s: () => practice.review(),
  };
  if (practice.mode === "scored" && practice.isBusy) return always;
  const playing = {
    k: () => (player.isPlaying ? player.pause() : player.play()),
    mediaplay: () => player.play(),
    mediapause: () => player.pause(),
  };
  if (practice.mode === "scored") return { ...always, ...playing };
  const { count, loop, counts } = player;
  const stepSpeed = (step: number) => player.setSpeed(SPEEDS[SPEEDS.indexOf(player.speed) + step] ?? player.speed);
  return {
    ...always,
    ...playing,
    r: () => player.rewind(),
    j: () => player.seekCount(count - 4),
    l: () => player.seekCount(count + 4),
    "[": () => player.setLoop({ first_count: count, last_count: loop?.last_count ?? counts.last }),
    "]": () => player.setLoop({ first_count: loop?.first_count ?? 1, last_count: count }),
    x: () => player.setLoop(null),
    "-": () => stepSpeed(-1),
    "+": () => stepSpeed(1),
  };
}

/** To the nearest control that way, since a remote has no Tab. False if there is none. */
function moveFocus(from: HTMLElement, [x, y]: [number, number]): boolean {
  const here = from.getBoundingClientRect();
  const gap = (low: number, high: number, otherLow: number, otherHigh: number) =>
    Math.max(otherLow - high, low - otherHigh, 0);
  const scope = document.fullscreenElement ?? document;
  const controls = [...scope.querySelectorAll<HTMLElement>("main :is(a, button, summary)")];
  const ahead = controls.flatMap((control) => {
    const box = control.getBoundingClientRect();
    const along = x
      ? x > 0
        ? box.left - here.right
        : here.left - box.right
      : y > 0
        ? box.top - here.bottom
        : here.top - box.bottom;
    const across = x
      ? gap(here.top, here.bottom, box.top, box.bottom)
      : gap(here.left, here.right, box.left, box.right);
    const isFolded = !box.width || control.matches("details:not([open]) > :not(summary) *");
    return along < -1 || (x && across) || isFolded ? [] : [{ control, distance: along + across / 8 }];
  });
  const next = controls.includes(from)
    ? ahead.sort((a, b) => a.distance - b.distance)[0]?.control
    : scope.querySelector<HTMLElement>(".dance-play");
  next?.focus();
  return Boolean(next);
}
