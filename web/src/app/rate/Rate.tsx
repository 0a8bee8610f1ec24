import { Missing } from "../ui";

export default function Rate() {
  return <Missing />;
}
