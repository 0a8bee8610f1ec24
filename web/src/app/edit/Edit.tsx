import { Missing } from "../ui";

export default function Edit() {
  return <Missing />;
}
