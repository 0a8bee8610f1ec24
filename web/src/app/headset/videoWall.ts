import { Group, Mesh, MeshBasicMaterial, PlaneGeometry, SRGBColorSpace, VideoTexture } from "three";
import { keepInStep } from "../../replay/video";
import { danceWords } from "../../text/dance";
import type { Api } from "../api";
import { showsVideo, view } from "../dance/choices";
import type { Heard } from "../dance/music";
import { videoFor } from "../dance/video";
import { say } from "./paint";
import { Panel } from "./panel";
import { discard } from "./shapes";

const [WIDTH_M, HEIGHT_M] = [2, 1.6];
const NEW_FRAME_S = 1 / 35;

/** The teacher's video, to the right of the mirror's middle. */
export class VideoWall extends Group {
  private readonly video = Object.assign(document.createElement("video"), { muted: true, preload: "auto" });
  private readonly picture = new Mesh(new PlaneGeometry(), new MeshBasicMaterial());
  private readonly failure = new Panel(640, 1.3);
  private source = "";
  private shown_s = Number.NaN;

  constructor(private readonly lesson: Api["Lesson"]) {
    super();
    this.add(this.picture, this.failure);
    this.position.set(1.9, 1.05, -2.4);
    this.rotation.y = -0.55;
    // Another video may be another size, which takes a new texture.
    this.video.onloadeddata = () => {
      const { material } = this.picture;
      material.map?.dispose();
      material.map = Object.assign(new VideoTexture(this.video), { colorSpace: SRGBColorSpace });
      [material.needsUpdate, this.shown_s] = [true, Number.NaN];
    };
  }

  update({ music_s, speed }: Heard): void {
    const { video, picture } = this;
    this.visible = showsVideo.value && this.lesson.videos.length > 0;
    const { source, start_s, isMirrored } = videoFor(this.lesson, view.value);
    this.load(this.visible ? source : "");
    if (!this.visible) return;
    this.failure.show([video.error && say("warning", danceWords.noVideo)]);
    keepInStep(video, music_s - start_s, speed);
    picture.visible = video.videoWidth > 0 && Boolean(picture.material.map);
    if (!picture.visible || !picture.material.map) return;
    const scale = Math.min(WIDTH_M / video.videoWidth, HEIGHT_M / video.videoHeight);
    picture.scale.set((isMirrored ? -scale : scale) * video.videoWidth, scale * video.videoHeight, 1);
    // The page draws no frames of its own during a session, so a video's frame callback cannot be relied on.
    if (video.readyState < video.HAVE_CURRENT_DATA || Math.abs(video.currentTime - this.shown_s) < NEW_FRAME_S) return;
    [this.shown_s, picture.material.map.needsUpdate] = [video.currentTime, true];
  }

  dispose(): void {
    this.load("");
    discard(this);
  }

  private load(source: string): void {
    if (source === this.source) return;
    this.source = source;
    if (source) this.video.src = source;
    else this.video.removeAttribute("src");
    this.video.load();
  }
}
