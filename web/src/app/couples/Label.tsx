import { useRef, useState } from "preact/hooks";
import { coupleWords as words } from "../../text/couples";
import { type Api, call, explain } from "../api";
import { Choice, Warning } from "../ui";

type Given = { sequence: Api["CoupleSequence"]; level?: Api["CoupleLevel"] };

/** Saves each choice as it is made, in the order made. */
export function Label({ couple, onChange }: { couple: Api["Couple"]; onChange: () => void }) {
  const { rehearsal_id, label, trainable } = couple;
  const saved = useRef<Given>({ sequence: label?.sequence ?? "basics", level: label?.level ?? undefined });
  const [shown, show] = useState(saved.current);
  const [outcome, setOutcome] = useState<{ said?: string; failure?: string }>({});
  const saving = useRef(Promise.resolve());

  function choose(change: Partial<Given>) {
    const given = { ...shown, ...change };
    show(given);
    setOutcome({});
    saving.current = saving.current.then(async () => {
      try {
        await call("PUT /api/couples/{rehearsal_id}/label", { rehearsal_id, ...given });
        saved.current = given;
        setOutcome({ said: words.label.saved });
        onChange();
      } catch (error) {
        show(saved.current);
        setOutcome({ failure: explain(error) });
      }
    });
  }

  return (
    <fieldset class="couple-label" aria-label={words.namesOf(couple)}>
      <Choice
        label={words.label.sequence}
        options={Object.entries(words.sequences)}
        value={shown.sequence}
        onChange={(event) => choose({ sequence: event.currentTarget.value as Given["sequence"] })}
      />
      <Choice
        label={words.label.level}
        options={[["", words.label.noLevel], ...Object.entries(words.levels)]}
        value={shown.level ?? ""}
        disabled={!trainable}
        onChange={(event) => choose({ level: (event.currentTarget.value || undefined) as Given["level"] })}
      />
      <small role="status">{trainable ? outcome.said : words.label.noConsent}</small>
      <Warning>{outcome.failure}</Warning>
    </fieldset>
  );
}
