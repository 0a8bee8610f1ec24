import { text } from "./text";

const PATHS = {
  play: "M8 4.5v15l12-7.5z",
  pause: "M6.5 5h3.5v14H6.5zM14 5h3.5v14H14z",
  stop: "M6.5 6.5h11v11h-11z",
  star: "M12 3l2.7 5.7 6.3.8-4.6 4.3 1.2 6.2-5.6-3-5.6 3 1.2-6.2L3 9.5l6.3-.8z",
  sound: "M4 9.5v5h3.5L12 18.5v-13L7.5 9.5zM16 9q2 3 0 6 2-3 0-6M19 6q4 6 0 12 4-6 0-12",
  muted: "M4 9.5v5h3.5L12 18.5v-13L7.5 9.5zM16 9.5l5 5M21 9.5l-5 5",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Brand() {
  return (
    <span class="brand">
      <svg viewBox="0 0 16 24" aria-hidden="true">
        <circle cx="8" cy="6.5" r="4" />
        <circle cx="8" cy="16.5" r="5.5" />
      </svg>
      {text.brand}
    </span>
  );
}
