import { readFileSync } from "node:fs";
import { build } from "esbuild";

/** The full licence of each bundled package, which has to travel with every report. */
function notices(...packages) {
  const texts = packages.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  return `/*!\n${texts.join("\n\n").replaceAll("\r", "")}*/`;
}

await build({
  entryPoints: ["src/report.tsx"],
  outdir: "dist",
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox121", "safari16.4"],
  loader: { ".woff2": "dataurl" },
  footer: { js: notices("preact", "three"), css: notices("@fontsource-variable/figtree") },
});
