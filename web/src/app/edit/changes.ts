import { useRef, useState } from "preact/hooks";
import { type Api, call, explain, Refusal } from "../api";

export type Draft = Api["LessonDraft"];
export type Change = Omit<Parameters<typeof call<"PATCH /api/lessons/{lesson_id}/draft">>[1] & {}, "lesson_id">;
export type Changes = ReturnType<typeof useChanges>;

/** Each change is saved at once. They go one at a time, each worked out from the draft that the last one left. */
export function useChanges(lesson_id: string, first: Draft) {
  const [state, setState] = useState({ draft: first, failure: "" });
  const { current: own } = useRef({ draft: first, past: [] as Draft[], turn: Promise.resolve(true) });
  const reload = () => call("GET /api/lessons/{lesson_id}/draft", { lesson_id });
  const patch = (change: Change) =>
    call("PATCH /api/lessons/{lesson_id}/draft", { lesson_id, revision: own.draft.revision, ...change });

  /** Gives whether it worked. */
  function inTurn(step: () => Promise<Draft>): Promise<boolean> {
    own.turn = own.turn.then(async () => {
      let failure = "";
      try {
        own.draft = await step();
      } catch (error) {
        failure = explain(error);
        // It has been changed elsewhere, and undoing would take that back too.
        if (error instanceof Refusal && error.status === 409) {
          [own.draft, own.past] = [await reload().catch(() => own.draft), []];
        }
      }
      setState({ draft: own.draft, failure });
      return !failure;
    });
    return own.turn;
  }

  return {
    ...state,
    canUndo: own.past.length > 0,
    change: (change: Change | ((draft: Draft) => Change)) =>
      inTurn(async () => {
        const changed = await patch(typeof change === "function" ? change(own.draft) : change);
        own.past.push(own.draft);
        return changed;
      }),
    undo: () =>
      inTurn(async () => {
        const last = own.past.at(-1);
        if (!last) return own.draft;
        const undone = await patch(backTo(last, own.draft));
        own.past.pop();
        return undone;
      }),
    publish: () =>
      inTurn(async () => {
        await call("POST /api/lessons/{lesson_id}/publish", { lesson_id, revision: own.draft.revision });
        return { ...own.draft, unpublished: false };
      }),
  };
}

/** Only what differs, since counts that are sent become the teacher's own. */
function backTo(last: Draft, now: Draft): Change {
  const names = (["kept", "counts", "markings", "shows_video"] as const).filter(
    (name) => JSON.stringify(last[name]) !== JSON.stringify(now[name]),
  );
  return Object.fromEntries(names.map((name) => [name, last[name]]));
}
