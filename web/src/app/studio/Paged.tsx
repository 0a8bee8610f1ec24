import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { studioWords } from "../../text/studio";
import { useLoad } from "../load";
import { Form, Loaded } from "../ui";

interface Props<T> {
  fetchPage: (page_token?: string) => Promise<T>;
  children: (pages: [T, ...T[]]) => ComponentChildren;
}

/** A long list, a page at a time. Give it a `key` that changes with what it lists. */
export function Paged<T extends { next_page_token: string }>({ fetchPage, children }: Props<T>) {
  const load = useLoad(fetchPage);
  const [later, setLater] = useState<T[]>([]);
  const next = (later.at(-1) ?? load.value)?.next_page_token;
  return (
    <>
      <Loaded load={load}>{(first) => children([first, ...later])}</Loaded>
      {next && (
        <Form secondary label={studioWords.more} action={async () => setLater([...later, await fetchPage(next)])} />
      )}
    </>
  );
}
