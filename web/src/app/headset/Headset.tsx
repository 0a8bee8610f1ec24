import { Missing } from "../ui";

export default function Headset() {
  return <Missing />;
}
