import { Check } from "lucide-react";

/** `at` is the step under way, or their number once all are done. */
export function Steps({ steps, at }: { steps: string[]; at: number }) {
  return (
    <ol className="steps">
      {steps.map((step, index) => (
        <li key={step} className={index < at ? "done" : undefined} aria-current={index === at ? "step" : undefined}>
          <span>{index < at ? <Check /> : index + 1}</span>
          {step}
        </li>
      ))}
    </ol>
  );
}
