import { wear } from "../../scene/figure";
import { type Api, call, download } from "../api";
import { onDemand } from "../load";

let worn_id = "";

/** Puts the studio's own avatar, if it has one, on every figure that there is or will be. Never fails. */
export async function wearStudioAvatar(): Promise<void> {
  // The standard figure dances just as well.
  await call("GET /api/avatar")
    .then(wearAvatar)
    .catch(() => {});
}

export async function wearAvatar(avatar: Api["Avatar"]): Promise<void> {
  const { avatar_id } = avatar;
  if (avatar_id === worn_id) return;
  wear(null);
  worn_id = "";
  if (!avatar_id) return;
  const [{ fittedModel }, file] = await Promise.all([
    onDemand(import("../../scene/model")),
    download("GET /api/avatars/{avatar_id}/model", { avatar_id }),
  ]);
  wear(await fittedModel(await file.arrayBuffer(), avatar));
  worn_id = avatar_id;
}
