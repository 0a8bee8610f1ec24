import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { lessonWords as words } from "../../text/lesson";
import type { OnSent } from "../pieces";
import { type Entries, Form, Warning } from "../ui";

interface Props {
  /** Gives the take's id, or nothing if it was called off. */
  send: (entries: Entries, onSent: OnSent) => Promise<string | undefined>;
  children?: ComponentChildren;
}

/** The upload goes on while the user looks at other pages of the app. */
export function HandIn({ send, children }: Props) {
  const [sent, setSent] = useState<{ share: number; waiting: boolean }>();
  const isShown = useRef(true);
  useEffect(() => () => (isShown.current = false), []);

  async function action(entries: Entries) {
    const stopAsking = askBeforeClosing();
    setSent({ share: 0, waiting: false });
    try {
      const take_id = await send(entries, (share, waiting) => setSent({ share, waiting }));
      if (take_id && isShown.current) location.hash = `#/takes/${take_id}`;
    } finally {
      stopAsking();
      setSent(undefined);
    }
  }

  return (
    <Form label={words.handIn} action={action}>
      {children}
      {sent && (
        <label class="field">
          {words.sending(sent.share)}
          <progress value={sent.share} />
        </label>
      )}
      <Warning>{sent?.waiting && words.offline}</Warning>
    </Form>
  );
}

/** Until what it gives is called. */
export function askBeforeClosing(): () => void {
  const ask = (event: Event) => event.preventDefault();
  addEventListener("beforeunload", ask);
  return () => removeEventListener("beforeunload", ask);
}
