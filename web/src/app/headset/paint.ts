/** A panel's contents, and how they are laid out and painted. Sizes are in canvas pixels. */

export type Pen = CanvasRenderingContext2D;

export const COLOURS = {
  night: "#1b1d3a",
  raised: "#3a3f78",
  paper: "#f7f4ef",
  quiet: "#c2c4dc",
  blue: "#8cc6ff",
  orange: "#ffb552",
  high: "#a9d2fa",
  middle: "#e4f0fc",
  low: "#ffddad",
  none: "#8d8fa8",
};

const STYLES = {
  title: { size: 48, weight: 800, colour: COLOURS.paper },
  headline: { size: 40, weight: 700, colour: COLOURS.paper },
  body: { size: 34, weight: 500, colour: COLOURS.paper },
  warning: { size: 34, weight: 600, colour: COLOURS.orange },
  eyebrow: { size: 28, weight: 700, colour: COLOURS.blue },
  quiet: { size: 28, weight: 500, colour: COLOURS.quiet },
};
const [MARGIN, GAP, BUTTON_HEIGHT, LINE] = [36, 14, 80, 1.28];

/** With no `press`, it is only a label in the row. */
export interface Button {
  label: string;
  /** A second line. */
  detail?: string;
  press?: () => void;
  /** Its share of the row. */
  span?: number;
  isOn?: boolean;
  isMain?: boolean;
  colour?: string;
}

interface Words {
  text: string;
  style: keyof typeof STYLES;
  isCentred?: boolean;
}

/** It is painted again only when `shows` changes. */
export interface Drawing {
  height: number;
  shows: unknown;
  draw: (pen: Pen, width: number) => void;
}

export type Block = Words | Button[] | Drawing;
export type Blocks = (Block | false | null | undefined | "")[];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const say = (style: Words["style"], text: string | false | undefined, isCentred?: boolean) =>
  text ? { style, text, isCentred } : undefined;

/** Sizes the canvas to fit, and gives each button's box, in order. */
export function paint(pen: Pen, blocks: Block[]): Box[] {
  const width = pen.canvas.width - 2 * MARGIN;
  const boxes: Box[] = [];
  const pieces = blocks.map((block) => {
    if (Array.isArray(block)) return row(block, boxes);
    return "text" in block ? paragraph(pen, block, width) : block;
  });
  pen.canvas.height = Math.ceil(pieces.reduce((sum, piece) => sum + piece.height + GAP, 2 * MARGIN - GAP));
  fillRound(pen, { x: 0, y: 0, width: pen.canvas.width, height: pen.canvas.height }, COLOURS.night, 40);
  let top = MARGIN;
  for (const piece of pieces) {
    pen.setTransform(1, 0, 0, 1, MARGIN, top);
    piece.draw(pen, width);
    top += piece.height + GAP;
  }
  return boxes;
}

export function fillRound(pen: Pen, { x, y, width, height }: Box, colour: string, radius: number): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** One line about its middle, cut short if it is too wide. */
export function label(pen: Pen, text: string, [x, y]: [number, number], size: number, colour: string, most = 999) {
  Object.assign(pen, { font: font(size, 700), fillStyle: colour, textAlign: "center", textBaseline: "middle" });
  const fits = fitting(pen, text, 1.15 * most);
  pen.fillText(fits === text ? text : `${fits}…`, x, y + 2, most);
}

const font = (size: number, weight: number) => `${weight} ${size}px Figtree, sans-serif`;

function fitting(pen: Pen, text: string, width: number): string {
  const letters = [...text];
  while (letters.length > 1 && pen.measureText(letters.join("")).width > width) letters.pop();
  return letters.join("");
}

function paragraph(pen: Pen, { text, style, isCentred }: Words, width: number): Omit<Drawing, "shows"> {
  const { size, weight, colour } = STYLES[style];
  pen.font = font(size, weight);
  const lines = [""];
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)) {
    const longer = lines.at(-1) + segment;
    const mayBegin = /[\p{L}\p{N}]/u.test(segment);
    if (mayBegin && lines.at(-1) && pen.measureText(longer).width > width - size / 2) lines.push(segment);
    else lines[lines.length - 1] = longer;
  }
  return {
    height: lines.length * size * LINE,
    draw: () => {
      const textAlign = isCentred ? "center" : "left";
      Object.assign(pen, { font: font(size, weight), fillStyle: colour, textAlign, textBaseline: "middle" });
      for (const [index, line] of lines.entries()) {
        pen.fillText(line.trim(), isCentred ? width / 2 : 0, (index + 0.5) * size * LINE, width);
      }
    },
  };
}

function row(buttons: Button[], boxes: Box[]): Omit<Drawing, "shows"> {
  return {
    height: BUTTON_HEIGHT,
    draw: (pen, width) => {
      const unit = (width + GAP) / buttons.reduce((sum, { span = 1 }) => sum + span, 0);
      let x = 0;
      for (const { label: text, detail, press, span = 1, isOn, isMain, colour } of buttons) {
        const box = { x, y: 0, width: span * unit - GAP, height: BUTTON_HEIGHT };
        const light = colour ?? (isMain ? COLOURS.orange : isOn ? COLOURS.blue : undefined);
        if (press) fillRound(pen, box, light ?? COLOURS.raised, 20);
        const ink = press && light ? COLOURS.night : COLOURS.paper;
        const middle = x + box.width / 2;
        label(pen, text, [middle, detail ? 22 : BUTTON_HEIGHT / 2], detail ? 26 : 32, ink, box.width - 16);
        if (detail) label(pen, detail, [middle, 55], 32, ink, box.width - 8);
        // Colour is never the only sign.
        if (isOn) fillRound(pen, { x: middle - 24, y: BUTTON_HEIGHT - 7, width: 48, height: 5 }, ink, 3);
        boxes.push({ ...box, x: x + MARGIN, y: pen.getTransform().f });
        x += span * unit;
      }
    },
  };
}
