import { Missing } from "../ui";

export default function Classes() {
  return <Missing />;
}
