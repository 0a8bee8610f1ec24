/** How this device likes the floor. */

import { Preference } from "../../preferences";

export const VIEWS = ["mirror", "front", "back"] as const;
export type View = (typeof VIEWS)[number];

export const view = new Preference<View>("view", "mirror");
export const showsVideo = new Preference("video", false);
export const showsLiveScores = new Preference("live-scores", true);
