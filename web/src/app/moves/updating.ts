/** For `useLoad`: asks again while the service says that it is still working something out. */
export const whileUpdating = ({ updating }: { updating: boolean }) => updating && 1;
