/** The pieces that every screen is made of. */

import type { ComponentChildren, ComponentProps } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { words } from "../text/app";
import { explain } from "./api";
import type { Load } from "./load";

interface Parent {
  children?: ComponentChildren;
}

interface PageProps extends Parent {
  title: string;
  lead?: string;
  back?: { href: string; label: string };
  narrow?: boolean;
}

/** Takes the focus, so that a screen reader announces it and the keyboard starts from its top. */
export function Page({ title, lead, back, narrow, children }: PageProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = words.pageTitle(title);
    heading.current?.focus({ preventScroll: true });
    scrollTo({ top: 0, behavior: "instant" });
  }, [title]);
  return (
    <div class={narrow ? "page narrow" : "page"}>
      <div class="title">
        {back && (
          <a class="back" href={back.href}>
            {back.label}
          </a>
        )}
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {lead && <p class="lead">{lead}</p>}
      </div>
      {children}
    </div>
  );
}

export function Missing() {
  return <Page title={words.missing.title} back={{ href: "#/", label: words.missing.home }} />;
}

export function Card({ title, hint, children }: Parent & { title?: string; hint?: string }) {
  return (
    <section class="card stack">
      {title && (
        <div>
          <h2>{title}</h2>
          {hint && <p class="quiet">{hint}</p>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Warning({ children }: Parent) {
  return children ? (
    <p class="warning" role="alert">
      {children}
    </p>
  ) : null;
}

export function Waiting({ children = words.loading }: Parent) {
  return (
    <p class="waiting" role="status">
      {children}
    </p>
  );
}

export function Loaded<T>({ load, children }: { load: Load<T>; children: (value: T) => ComponentChildren }) {
  return (
    <>
      {load.failure && (
        <Warning>
          {load.failure}{" "}
          {!load.isFinal && (
            <button type="button" class="link" onClick={load.again}>
              {words.tryAgain}
            </button>
          )}
        </Warning>
      )}
      {load.value === undefined ? !load.failure && <Waiting /> : children(load.value)}
    </>
  );
}

export interface Entries {
  text: (name: string) => string;
  ticked: (name: string) => boolean;
  file: (name: string) => File;
  /** Of several fields with one name, or one that takes several files. */
  all: (name: string) => (string | File)[];
}

interface FormProps extends Parent {
  label: string;
  /** What it gives is shown below the button, as is its failure. */
  action: (entries: Entries) => Promise<unknown>;
  secondary?: boolean;
  clears?: boolean;
}

/** With no fields, it is a button that does something. */
export function Form({ label, action, secondary, clears, children }: FormProps) {
  const [state, setState] = useState<{ busy?: boolean; result?: ComponentChildren; failure?: string }>({});

  async function submit(form: HTMLFormElement) {
    const data = new FormData(form);
    setState({ busy: true });
    try {
      const result = await action({
        text: (name) => `${data.get(name) ?? ""}`,
        ticked: (name) => data.has(name),
        file: (name) => data.get(name) as File,
        all: (name) => data.getAll(name),
      });
      if (clears) form.reset();
      setState({ result: (result || null) as ComponentChildren });
    } catch (error) {
      setState({ failure: explain(error) });
    }
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!state.busy) submit(event.currentTarget);
      }}
    >
      {children}
      {/* Not `disabled`, which would drop the keyboard's focus. */}
      <button type="submit" class={secondary ? "button" : "button primary"} aria-disabled={state.busy}>
        {label}
      </button>
      <Warning>{state.failure}</Warning>
      <div class="result" role="status">
        {state.result}
      </div>
    </form>
  );
}

export function Field({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<"input">) {
  const id = useId();
  return (
    <div class={input.type === "checkbox" ? "field tick" : "field"}>
      <label for={id}>{label}</label>
      <input id={id} required={input.type !== "checkbox"} aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type ChoiceProps = ComponentProps<"select"> & {
  label: string;
  hint?: string;
  options: [value: string, name: string, isBarred?: boolean][];
};

export function Choice({ label, hint, options, ...select }: ChoiceProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} aria-describedby={hint && `${id}-hint`} {...select}>
        {options.map(([value, name, isBarred]) => (
          <option key={value} value={value} disabled={isBarred}>
            {name}
          </option>
        ))}
      </select>
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** A link or command to pass on. */
export function Copyable({ label, hint, value }: { label: string; hint?: string; value: string }) {
  const [said, say] = useState(words.copy.action);
  // There is no clipboard on plain HTTP, and a browser may refuse it.
  const copy = async () => navigator.clipboard.writeText(value);
  return (
    <div class="copyable">
      <Field label={label} hint={hint} value={value} readOnly onFocus={(event) => event.currentTarget.select()} />
      <button
        type="button"
        class="button"
        onClick={() =>
          copy().then(
            () => say(words.copy.done),
            () => say(words.copy.byHand),
          )
        }
      >
        {said}
      </button>
    </div>
  );
}

export function Rows({ empty, children }: { empty: string; children: ComponentChildren[] }) {
  return children.length ? <ul class="rows">{children}</ul> : <p class="quiet">{empty}</p>;
}

export function Row({ href, name, detail, children }: Parent & { href?: string; name: string; detail?: string }) {
  const Box = href ? "a" : "div";
  return (
    <li>
      <Box class="row" href={href}>
        <span class="what">
          {name}
          <small>{detail}</small>
        </span>
        {children}
      </Box>
    </li>
  );
}

export function Tag({ good, children }: Parent & { good?: boolean }) {
  return <span class={good ? "tag good" : "tag"}>{children}</span>;
}

/** Its children are the rows. Where it is too wide, it scrolls and the page does not. */
export function Table({ label, columns, children }: Parent & { label: string; columns: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

/** The pages of one area. */
export function Tabs({ label, tabs }: { label: string; tabs: [href: string, name: string][] }) {
  return (
    <nav aria-label={label}>
      {tabs.map(([href, name]) => (
        <a key={href} href={href} aria-current={href === location.hash ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}
