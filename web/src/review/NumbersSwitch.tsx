import "./numbers.css";
import { showsNumbers, usePreference } from "../preferences";
import { text } from "../text";

export function NumbersSwitch() {
  const [numbers, setNumbers] = usePreference(showsNumbers);
  return (
    <button
      type="button"
      role="switch"
      class="review-switch"
      aria-checked={numbers}
      onClick={() => setNumbers(!numbers)}
    >
      {text.scores.showNumbers}
    </button>
  );
}
