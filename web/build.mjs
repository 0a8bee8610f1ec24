import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const FONT = "@fontsource-variable/figtree";

/** The full licence of each bundled package, which has to travel with it. */
function licences(...packages) {
  const texts = packages.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  return texts.join("\n\n").replaceAll("\r", "");
}

const common = { bundle: true, minify: true, target: ["chrome111", "firefox121", "safari16.4"] };

await build({
  ...common,
  entryPoints: ["src/report.tsx"],
  outdir: "dist/report",
  loader: { ".woff2": "dataurl" },
  footer: { js: `/*!\n${licences("preact", "three")}*/`, css: `/*!\n${licences(FONT)}*/` },
});

await build({
  ...common,
  entryPoints: { app: "src/app/main.tsx" },
  outdir: "dist/app",
  format: "esm",
  splitting: true,
  loader: { ".woff2": "file" },
});
cpSync("src/app/static", "dist/app", { recursive: true });
writeFileSync("dist/app/licences.txt", licences("preact", "three", FONT));
