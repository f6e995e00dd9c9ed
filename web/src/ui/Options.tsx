import { useId } from "react";

interface Props<T> {
  label: string;
  value: T;
  choices: { value: T; label: string; about: string }[];
  onChange: (value: T) => void;
}

/** A choice in which each option needs a sentence. */
export function Options<T extends string>({ label, value, choices, onChange }: Props<T>) {
  const name = useId();
  return (
    <div className="options" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice.value}>
          <input type="radio" name={name} checked={choice.value === value} onChange={() => onChange(choice.value)} />
          <strong>{choice.label}</strong>
          <small>{choice.about}</small>
        </label>
      ))}
    </div>
  );
}
