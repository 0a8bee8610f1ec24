import { Speaker } from "../dance/speaker";

/** Speaks to a dancer who is too far away to read, or beeps where the device has no voice. */
export class Voice {
  private readonly speaker = new Speaker();

  constructor() {
    // Asking starts the list of voices loading.
    ownVoice();
  }

  /** Call it within a press: an iPhone speaks later only if it has spoken within one. */
  unlock(): void {
    this.speaker.unlock();
    this.speak("");
  }

  /** Passed over while something else is being said, so that advice is never out of date. */
  advise(words: string): void {
    if (!window.speechSynthesis?.speaking) this.speak(words);
  }

  announce(words: string): void {
    if (!this.speak(words)) this.speaker.click(this.speaker.soonest_s);
  }

  hush(): void {
    window.speechSynthesis?.cancel();
  }

  close(): void {
    this.hush();
    this.speaker.close();
  }

  private speak(words: string): boolean {
    const voice = ownVoice();
    if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { voice, lang: voice.lang }));
    return Boolean(voice);
  }
}

/** One on the device, in the page's language: others send the words to another host. */
function ownVoice(): SpeechSynthesisVoice | undefined {
  const voices = (window.speechSynthesis?.getVoices() ?? []).filter(
    (voice) => voice.localService && voice.lang.startsWith(document.documentElement.lang),
  );
  return voices.find((voice) => voice.default) ?? voices[0];
}
