import { Stack } from "@mantine/core";
import { useState, type ChangeEvent, type ReactNode } from "react";

export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Stack>{children}</Stack>
    </form>
  );
}

/** A form's values, and the props that bind an input to one of them. */
export function useFields<Values extends object>(initial: Values) {
  const [values, setValues] = useState(initial);
  const set = (changes: Partial<Values>) => setValues((before) => ({ ...before, ...changes }));
  const setOne = (key: keyof Values, value: unknown) => setValues((before) => ({ ...before, [key]: value }));
  return {
    values,
    set,
    text: <Key extends keyof Values>(key: Key) => ({
      value: values[key],
      onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => setOne(key, event.target.value),
    }),
    choice: <Key extends keyof Values>(key: Key) => ({
      value: values[key],
      onChange: (value: unknown) => setOne(key, value),
    }),
    flag: (key: keyof Values) => ({
      checked: values[key] === true,
      onChange: (event: ChangeEvent<HTMLInputElement>) => setOne(key, event.target.checked),
    }),
  };
}
