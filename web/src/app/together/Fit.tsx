import { useState } from "preact/hooks";
import { togetherWords } from "../../text/together";
import { call } from "../api";
import { useLoad } from "../load";
import { Card, Form, Loaded } from "../ui";

const words = togetherWords.fit;

export function Fit() {
  const load = useLoad(() => call("GET /api/synchrony/fit"));
  // Counted, to clear what the button last said.
  const [undos, setUndos] = useState(0);

  async function fit() {
    const { reason } = await call("POST /api/synchrony/fit");
    load.again();
    return reason;
  }

  async function undo() {
    await call("DELETE /api/synchrony/fit");
    load.again();
    setUndos(undos + 1);
  }

  return (
    <Card title={words.title} hint={words.hint}>
      <Form key={undos} secondary label={words.action} action={fit} />
      <Loaded load={load}>
        {(used) => (
          <>
            <h3>{used.accepted ? words.inUse : words.standard}</h3>
            {used.accepted && <p>{words.errors(used)}</p>}
            {used.accepted && <Form secondary label={words.undo} action={undo} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
