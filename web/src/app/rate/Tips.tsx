import "./tips.css";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { CRITERIA, type Criterion } from "../../payload";
import { text } from "../../text";
import { words } from "../../text/app";
import { tipWords as said } from "../../text/rate";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, Form, Loaded, Page, Rows, Tag } from "../ui";

type Tip = Api["Tip"];
const PLACEHOLDER = /({part}|{counts})/;

export default function Tips() {
  const load = useLoad(() => call("GET /api/tips"));
  const [criterion, choose] = useState<Criterion>(CRITERIA[0]);
  const rows = (tips: Tip[], built_in: boolean) =>
    tips
      .filter((tip) => tip.criterion === criterion && tip.built_in === built_in)
      .map((tip) => <TipRow key={tip.tip} tip={tip} onChanged={load.again} />);
  return (
    <Page title={said.title} lead={said.lead}>
      <fieldset class="pills tips-criteria" aria-label={said.criterion}>
        {CRITERIA.map((each) => (
          <button key={each} type="button" aria-pressed={each === criterion} onClick={() => choose(each)}>
            {text.criteria[each].name}
          </button>
        ))}
      </fieldset>
      <Loaded load={load}>
        {({ tips }) => (
          <div class="columns">
            <div class="stack">
              <Card title={said.own}>
                <Rows empty={said.noOwn}>{rows(tips, false)}</Rows>
              </Card>
              <Adding key={criterion} criterion={criterion} onAdded={load.again} />
              <Card title={said.helpTitle}>
                <p class="quiet">{said.help.join(" ")}</p>
              </Card>
            </div>
            <Card title={said.builtIn} hint={said.builtInHint}>
              <Rows empty="">{rows(tips, true)}</Rows>
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Adding({ criterion, onAdded }: { criterion: Criterion; onAdded: () => void }) {
  const [draft, setDraft] = useState("");
  async function add() {
    await call("POST /api/tips", { criterion, text: draft });
    setDraft("");
    onAdded();
    return said.added;
  }
  return (
    <Card title={said.add(text.criteria[criterion].name)}>
      <Form label={said.addAction} action={add}>
        <Wording draft={draft} onInput={setDraft} example={said.example} />
      </Form>
    </Card>
  );
}

function TipRow({ tip, onChanged }: { tip: Tip; onChanged: () => void }) {
  const [draft, setDraft] = useState<string>();
  const row = useRef<HTMLLIElement>(null);
  const hasBeenEdited = useRef(false);
  const isEditing = draft !== undefined;
  // What had the focus is gone.
  useLayoutEffect(() => {
    hasBeenEdited.current ||= isEditing;
    if (hasBeenEdited.current) row.current?.querySelector<HTMLElement>("textarea, button")?.focus();
  }, [isEditing]);

  async function edit(changes: { text?: string; off?: boolean }) {
    await call("PATCH /api/tips/{tip}", { tip: tip.tip, ...changes });
    setDraft(undefined);
    onChanged();
  }
  const remove = async () => confirm(said.confirm) && call("DELETE /api/tips/{tip}", { tip: tip.tip }).then(onChanged);
  const example = tip.built_in && !tip.fault ? said.faultless : said.example;

  return (
    <li ref={row} class={tip.off ? "tips-tip tips-off" : "tips-tip"}>
      <p class="eyebrow">
        {words.list(tip.built_in && said.faults[tip.fault], tip.original_text && said.reworded, tip.off && said.off)}
      </p>
      {isEditing ? (
        <Form label={said.save} action={() => edit({ text: draft })}>
          <Wording draft={draft} onInput={setDraft} example={example} />
          <p class="quiet">{said.editHint}</p>
        </Form>
      ) : (
        <>
          <Filled draft={tip.text} example={example} />
          <Effect tip={tip} />
        </>
      )}
      <div class="buttons">
        <button type="button" class="button" onClick={() => setDraft(isEditing ? undefined : tip.text)}>
          {isEditing ? said.cancel : said.edit}
        </button>
        {!isEditing && (
          <>
            <Form secondary label={tip.off ? said.turnOn : said.turnOff} action={() => edit({ off: !tip.off })} />
            {tip.original_text && (
              <Form secondary label={said.restore} action={() => edit({ text: tip.original_text })} />
            )}
            {!tip.built_in && <Form secondary label={said.remove} action={remove} />}
          </>
        )}
      </div>
    </li>
  );
}

function Effect({ tip }: { tip: Tip }) {
  const verdict = tip.times_measured > 0 && tip.effect && said.effects[tip.effect];
  const isClear = tip.effect === "better" || tip.effect === "worse";
  return (
    <p class="quiet">
      {said.uses(tip)} {isClear ? <Tag good={tip.effect === "better"}>{verdict}</Tag> : <strong>{verdict}</strong>}
    </p>
  );
}

interface Draft {
  draft: string;
  example: typeof said.example;
}

function Wording({ onInput, ...props }: Draft & { onInput: (draft: string) => void }) {
  const id = useId();
  const unknown = props.draft.match(/{(?!part}|counts})[^{}]*}/)?.[0];
  return (
    <>
      <div class="field">
        <label for={id}>{said.text}</label>
        <textarea
          id={id}
          rows={3}
          required
          maxLength={500}
          aria-describedby={`${id}-hint`}
          value={props.draft}
          onInput={(event) => onInput(event.currentTarget.value)}
        />
        <small id={`${id}-hint`}>{unknown ? said.unknown(unknown) : said.textHint}</small>
      </div>
      {props.draft.trim() && (
        <div class="tips-preview">
          <small>{said.preview}</small>
          <Filled {...props} />
        </div>
      )}
    </>
  );
}

function Filled({ draft, example }: Draft) {
  const filled = (piece: string) => <mark>{piece === "{part}" ? example.part : example.counts}</mark>;
  return (
    <p class="tips-words">{draft.split(PLACEHOLDER).map((piece, index) => (index % 2 ? filled(piece) : piece))}</p>
  );
}
