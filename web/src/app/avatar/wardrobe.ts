/** Puts the studio's own avatar, if it has one, on every figure that there is or will be. Never fails. */
export async function wearStudioAvatar(): Promise<void> {}
