/** A keyboard's shortcuts, and a TV remote's keys. */

import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { VIEWS, view } from "./choices";
import { SPEEDS } from "./player";
import type { Practice } from "./practice";

type Direction = "left" | "right" | "above" | "below";

const PLAY = ".dance-play";
const DIRECTIONS: Partial<Record<string, Direction>> = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "above",
  ArrowDown: "below",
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
      if (event.key === " " && target.matches("button, summary")) return;
      // The stage keeps the arrows for moving the teacher, so a remote needs another way out.
      if (event.key === "Enter" && target.matches("canvas")) {
        event.preventDefault();
        floor.current?.querySelector<HTMLElement>(PLAY)?.focus();
      }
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
function moveFocus(from: HTMLElement, direction: Direction): boolean {
  const scope = document.fullscreenElement ?? document;
  const controls = [...scope.querySelectorAll<HTMLElement>("main :is(a, button, summary, canvas)")];
  const here = from.getBoundingClientRect();
  const ahead = controls.flatMap((control) => {
    const box = control.getBoundingClientRect();
    const [right, left] = [box.left - here.right, here.left - box.right];
    const [below, above] = [box.top - here.bottom, here.top - box.bottom];
    const along = { right, left, below, above }[direction];
    const isSideways = direction === "left" || direction === "right";
    const across = isSideways ? Math.max(below, above, 0) : Math.max(right, left, 0);
    const isFolded = control.matches("details:not([open]) > :not(summary) *");
    return along < -1 || (isSideways && across) || isFolded ? [] : [{ control, distance: along + across / 8 }];
  });
  const next = controls.includes(from)
    ? ahead.sort((a, b) => a.distance - b.distance)[0]?.control
    : scope.querySelector<HTMLElement>(PLAY);
  next?.focus();
  return Boolean(next);
}
